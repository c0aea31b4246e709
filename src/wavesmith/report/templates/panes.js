// Source, input and machine code side by side. Selecting a line in one marks its kin in the others.

const sourceKey = ([file, line]) => `${file}:${line}`;

class Panes {
  constructor(onChange) {
    this.onChange = onChange;
    this.source = new Listing(byId("source"), (index) => this.selectSource(this.file, index + 1));
    this.input = new Listing(byId("input"), (index) => this.selectLine(index + 1));
    this.machine = new Listing(byId("machine"), (row) => this.selectInstruction(this.atOfRow[row]));
    byId("source-file").addEventListener("change", (event) => this.showFile(Number(event.target.value)));
  }

  show(view) {
    const input = report.inputs[view.subject];
    const length = view.texts.length;
    Object.assign(this, { view, file: undefined });
    this.byLine = groupBy(length, (at) => (view.lines[at] ? [view.lines[at]] : []));
    this.bySource = groupBy(length, (at) => new Set(report.places[view.places[at]].map(sourceKey)));
    this.waits = new Map(view.waits.map((wait) => [wait.at, wait]));
    this.waitsOf = groupBy(view.waits.length, (index) => view.waits[index].accesses);
    this.faults = groupBy(view.faults.length, (index) => [view.faults[index].at]);
    this.divergent = new Map(input.divergent.map((each) => [each.line, each]));
    this.mostCycles = view.stalls?.cycles.reduce((a, b) => Math.max(a, b), 1);
    this.choose({});
    this.showMachine();
    this.showSources();
    byId("input-pane").hidden = !input.lines.length;
    byId("input-kind").textContent = input.kind === "assembly" ? "As written" : input.kind;
    this.input.show(input.lines.length, (index) => this.inputRow(input.lines[index], index + 1));
    this.follow(0);
    this.onChange();
  }

  showMachine() {
    Object.assign(this, { atOfRow: [], rowOf: [], labels: new Map() });
    for (const block of this.view.blocks.filter(({ start, end }) => end > start)) {
      this.labels.set(this.atOfRow.push(block.start) - 1, block);
      for (let at = block.start; at < block.end; at++) this.rowOf[at] = this.atOfRow.push(at) - 1;
    }
    this.machine.show(this.atOfRow.length, (row) => this.machineRow(row));
  }

  showSources() {
    const named = new Set([...new Set(this.view.places)].flatMap((place) => report.places[place].map(([file]) => file)));
    const files = [...named].filter((file) => report.sources[file].lines.length);
    byId("source-file").replaceChildren(...files.map((file) => new Option(report.sources[file].name, file)));
    byId("source-pane").hidden = !files.length;
    if (files.length) this.showFile(files[0]);
  }

  showFile(file) {
    if (file === this.file) return;
    const lines = report.sources[file].lines;
    byId("source-file").value = this.file = file;
    this.source.show(lines.length, (index) => {
      const key = sourceKey([file, index + 1]);
      const state = key === this.selection.key ? "selected" : this.relatedSources.has(key) ? "related" : "";
      return this.textRow(lines[index], index + 1, this.bySource.get(key), state);
    });
  }

  textRow(text, line, instructions, state, ...marks) {
    const count = element("span", "count", instructions ? `${instructions.length}` : "");
    if (instructions) count.title = "instructions from this line";
    const parts = [element("span", "number", `${line}`), count, ...marks, element("span", "", shortened(text))];
    return element("div", `row ${state} ${instructions ? "" : "idle"}`, ...parts);
  }

  inputRow(text, line) {
    const state = line === this.selection.line ? "selected" : this.relatedLines.has(line) ? "related" : "";
    const mark = element("span", "mark", this.divergent.has(line) ? "•" : "");
    return this.textRow(text.trimStart(), line, this.byLine.get(line), state, mark);
  }

  machineRow(row) {
    const { view } = this;
    const at = this.atOfRow[row];
    const block = this.labels.get(row);
    const [mnemonic] = view.texts[at].split(" ", 1);
    const made = element("div", "row", element("span", "number", block ? "" : view.addresses[at].toString(16)));
    if (view.stalls) {
      const share = block ? 0 : (100 * view.stalls.cycles[at]) / this.mostCycles;
      made.appendChild(element("span", "heat")).style.setProperty("--share", `${share}%`);
    }
    made.append(element("span", "joint", this.joint(row)));
    if (block) {
      made.classList.add("label");
      made.append(element("b", "", `${block.name}:`), element("span", "remark", block.depth ? `loop depth ${block.depth}` : ""));
      return made;
    }
    made.classList.toggle("selected", at === this.selection.at);
    made.classList.toggle("related", this.related.has(at));
    made.classList.toggle("fault", this.faults.has(at));
    made.append(element("span", `mnemonic ${view.kinds[at]}`, mnemonic), element("span", "", view.texts[at].slice(mnemonic.length)));
    const wait = this.waits.get(at);
    if (wait?.accesses.length) {
      const more = wait.accesses.length > 1 ? ` +${wait.accesses.length - 1}` : "";
      made.append(element("span", "remark", `← ${view.texts[wait.accesses[0]].split(" ", 1)}${more}, ${wait.distance + 1} back`));
    }
    return made;
  }

  // The line in the margin from the selected wait to its accesses, or the other way.
  joint(row) {
    const { rows, low, high } = this.joined;
    if (row < low || row > high) return "";
    if (!rows.has(row)) return "│";
    return (row === low ? "╭" : row === high ? "╰" : "├") + (this.waits.has(this.atOfRow[row]) ? "▶" : "─");
  }

  awaitedBy(at) {
    return (this.waitsOf.get(at) ?? []).map((index) => this.view.waits[index].at);
  }

  choose(selection) {
    const { view } = this;
    const { at, instructions = [] } = selection;
    this.selection = selection;
    this.related = new Set(instructions);
    this.relatedLines = new Set(instructions.map((each) => view.lines[each]));
    const places = new Set(instructions.map((each) => view.places[each]));
    this.relatedSources = new Set([...places].flatMap((place) => report.places[place].map(sourceKey)));
    const partners = at === undefined ? [] : [...(this.waits.get(at)?.accesses ?? []), ...this.awaitedBy(at)];
    const rows = partners.length ? [at, ...partners].map((each) => this.rowOf[each]) : [];
    this.joined = { rows: new Set(rows), low: Math.min(...rows), high: Math.max(...rows) };
  }

  // Bring an instruction and its lines into view, except the lines that are given.
  follow(at, { line, source } = {}) {
    const place = report.places[this.view.places[at]] ?? [];
    source ??= place.find(([file]) => report.sources[file].lines.length);
    if (source) this.showFile(source[0]);
    line ??= this.view.lines[at];
    this.source.reveal(source ? source[1] - 1 : undefined);
    this.input.reveal(line ? line - 1 : undefined);
    this.machine.reveal(this.rowOf[at]);
  }

  selectInstruction(at) {
    const line = this.view.lines[at];
    const source = report.places[this.view.places[at]].find(([file]) => report.sources[file].lines.length);
    this.choose({ at, line, key: source && sourceKey(source), instructions: this.byLine.get(line) ?? [at] });
    this.follow(at, { source });
    this.onChange();
  }

  selectLine(line) {
    this.choose({ line, instructions: this.byLine.get(line) ?? [] });
    this.follow(this.selection.instructions[0], { line });
    this.onChange();
  }

  selectSource(file, line) {
    const key = sourceKey([file, line]);
    this.choose({ key, instructions: this.bySource.get(key) ?? [] });
    this.follow(this.selection.instructions[0], report.sources[file].lines.length ? { source: [file, line] } : {});
    this.onChange();
  }

  find(text) {
    const { texts, addresses } = this.view;
    const start = (this.selection.at ?? -1) + 1;
    const address = /^(0x)?[0-9a-f]+$/i.test(text) ? parseInt(text, 16) : -1;
    for (let step = 0; step < texts.length; step++) {
      const at = (start + step) % texts.length;
      if (addresses[at] === address || texts[at].includes(text.toLowerCase())) return this.selectInstruction(at);
    }
  }
}
