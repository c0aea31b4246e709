// What is known of the selection, in words and links, under the listings.

const MOST_LINKS = 12;

function instructionLinks(view, positions) {
  const links = positions.slice(0, MOST_LINKS).map((at) => link(view.texts[at], { at }, view.kinds[at]));
  const more = positions.length - MOST_LINKS;
  return more > 0 ? [...links, element("span", "dim", `and ${number(more)} more`)] : links;
}

function sourceLinks(place) {
  return place.map(([file, line], depth) => {
    return link(`${depth ? "inlined at " : ""}${report.sources[file].name}:${line}`, { file, sourceLine: line });
  });
}

function divergenceChain(panes, line) {
  const steps = [];
  for (let each = panes.divergent.get(line); each && steps.length < MOST_LINKS; each = panes.divergent.get(each.earlier)) {
    steps.push(link(each.reason, { line: each.line }));
    if (each.earlier === each.line) break; // a parameter and its user may share a line
  }
  return steps;
}

function instructionFacts(panes, at) {
  const { view } = panes;
  const { vgprs, agprs, sgprs } = view.pressure;
  const live = `${vgprs[at]} VGPRs, ${agprs[at] ? `${agprs[at]} AGPRs, ` : ""}${sgprs[at]} SGPRs live`;
  const depth = view.depths[at] ? `, loop depth ${view.depths[at]}` : "";
  const words = (text) => element("span", "", text);
  const causes = Object.entries(view.stalls?.causes_at[at] ?? {});
  return [
    [`0x${view.addresses[at].toString(16)}`, [words(live + depth), ...sourceLinks(report.places[view.places[at]])]],
    ["Finding", (panes.faults.get(at) ?? []).map((index) => words(view.faults[index].message))],
    ["Stall cycles", causes.map(([cause, cycles]) => words(`${cause}: ${number(cycles)}`))],
    ["Waits for", instructionLinks(view, panes.waits.get(at)?.accesses ?? [])],
    ["Awaited by", instructionLinks(view, panes.awaitedBy(at))],
  ];
}

function inspect(panes) {
  const { at, instructions, line } = panes.selection;
  let facts = [["", [element("span", "dim", "Click a line in any listing, or the chart. The arrow keys step through the machine code.")]]];
  if (at !== undefined) facts = instructionFacts(panes, at);
  else if (instructions) facts = [[`${number(instructions.length)} instr.`, instructionLinks(panes.view, instructions)]];
  if (instructions?.length === 0) facts = [["No code", [element("span", "", "This line was folded into another, or makes no instruction.")]]];
  facts.push(["Divergent", divergenceChain(panes, line)]);
  const rows = facts.filter(([, parts]) => parts.length);
  byId("inspector").replaceChildren(...rows.map(([name, parts]) => element("div", "", name && element("b", "", name), ...parts)));
}
