- id: wavesmith-check
  name: wavesmith check
  description: Find missing waits and hazards in AMD GPU assembly and code objects.
  entry: wavesmith check --no-notes
  language: python
  files: \.(s|amdgcn|co|hsaco)$
