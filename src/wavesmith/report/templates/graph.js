// The control-flow graph: a row for each block, with the jumps in lanes beside it.
// Each row draws its own piece of every jump, so the size of the graph does not matter.

const BLOCK_HEIGHT = 30;
const LANE_WIDTH = 11;
const MOST_LANES = 24;

// Shorter jumps go nearer the blocks. Jumps to one block share a lane.
function assignLanes(blocks, goesThisWay) {
  const sources = groupBy(blocks.length, (from) => blocks[from].successors.filter((to) => goesThisWay(from, to)));
  const jumps = [...sources].map(([to, from]) => {
    return { to, from: new Set(from), low: Math.min(to, from[0]), high: Math.max(to, from.at(-1)) };
  });
  jumps.sort((a, b) => a.high - a.low - (b.high - b.low));
  const lanes = [];
  for (const jump of jumps) {
    const isFree = (lane) => !lane.slice(jump.low, jump.high + 1).some(Boolean);
    let lane = lanes.find(isFree);
    if (!lane && lanes.length < MOST_LANES) lanes.push((lane = new Array(blocks.length)));
    lane?.fill(jump, jump.low, jump.high + 1); // without a lane, the row still names the target
  }
  return lanes;
}

function drawing(width, path, color) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const lines = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
  svg.setAttribute("width", width);
  svg.setAttribute("height", BLOCK_HEIGHT);
  svg.style.stroke = `var(--${color})`;
  lines.setAttribute("d", path);
  return svg;
}

// `side` is 1 to the right of the blocks and -1 to their left.
function drawLanes(lanes, row, side, color) {
  const width = (lanes.length + 2) * LANE_WIDTH;
  const edge = side > 0 ? 0 : width;
  const [enter, leave] = [BLOCK_HEIGHT / 2 - 4, BLOCK_HEIGHT / 2 + 4];
  let path = "";
  lanes.forEach((lane, index) => {
    const jump = lane[row];
    if (!jump) return;
    const x = edge + side * (index + 1.5) * LANE_WIDTH;
    const turns = [];
    if (jump.from.has(row)) turns.push(leave);
    if (jump.to === row) {
      turns.push(enter);
      path += `M${edge + 5 * side} ${enter - 3}L${edge} ${enter}l${5 * side} 3`;
    }
    for (const y of turns) path += `M${edge} ${y}H${x}`;
    const top = row > jump.low ? 0 : Math.min(...turns);
    path += `M${x} ${top}V${row < jump.high ? BLOCK_HEIGHT : Math.max(...turns)}`;
  });
  return drawing(width, path, color);
}

function mixBar(kinds) {
  const bar = element("span", "bar");
  for (const [kind, places] of groupBy(kinds.length, (at) => [kinds[at]])) {
    bar.appendChild(element("i", kind)).style.flex = places.length;
  }
  return bar;
}

function showGraph(listing, view) {
  const blocks = view.blocks;
  const ahead = assignLanes(blocks, (from, to) => to > from + 1);
  const back = assignLanes(blocks, (from, to) => to <= from);
  listing.box.style.maxHeight = `${blocks.length * BLOCK_HEIGHT + 18}px`;
  listing.show(blocks.length, (row) => {
    const { name, start, end, successors, depth } = blocks[row];
    const targets = successors.filter((to) => to !== row + 1).map((to) => `to ${blocks[to].name}`).join(", ");
    const facts = `${number(end - start)} instr.${depth ? `, depth ${depth}` : ""}`;
    const box = element("span", depth ? "block branch" : "block", element("b", "", name), element("span", "", facts));
    box.append(mixBar(view.kinds.slice(start, end)), element("span", "dim", successors.length ? targets : "ends"));
    box.classList.toggle("falls", successors.includes(row + 1));
    return element("div", "row", drawLanes(ahead, row, -1, "dim"), box, drawLanes(back, row, 1, "branch"));
  });
}
