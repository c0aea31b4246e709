// Puts the parts together, and answers the links, the keys and the menus.

const panes = new Panes(() => {
  inspect(panes);
  passes.follow(panes.selection.line);
});
const passes = new Passes((line) => panes.selectLine(line));
const chart = new Chart(byId("chart"), (at) => panes.selectInstruction(at));
const graph = new Listing(byId("blocks"), (row) => {
  panes.selectInstruction(Math.min(panes.view.blocks[row].start, panes.view.texts.length - 1));
  goTo("code");
}, BLOCK_HEIGHT);

panes.machine.onDraw = () => {
  const [first, end] = panes.machine.inView();
  chart.mark([panes.atOfRow[first], panes.atOfRow[end - 1] + 1], panes.selection.at);
};

function showView(index) {
  const view = report.views[index];
  byId("view").value = index;
  for (const id of ["above", "below"]) byId(id).replaceChildren(byId(`${id}-${index}`).content.cloneNode(true));
  chart.show(view, report.views[report.comparisons.find((each) => each.this === index)?.other]);
  passes.show(view);
  panes.show(view);
  showGraph(graph, view);
  byId("sections").replaceChildren(...[...document.querySelectorAll("section:not([hidden])")].map((section) => {
    const button = element("button", "", section.dataset.title);
    button.dataset.section = section.id;
    return button;
  }));
}

// The browser's Back button returns to the link.
function goTo(id) {
  history.pushState(null, "");
  byId(id).scrollIntoView();
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const { at, line, file, sourceLine, section, view, more } = button?.dataset ?? {};
  const isOutsideCode = !button?.closest("#code");
  if (at) panes.selectInstruction(Number(at));
  if (line) panes.selectLine(Number(line));
  if (file) panes.selectSource(Number(file), Number(sourceLine));
  if ((at || line) && isOutsideCode) goTo("code");
  if (section) goTo(section);
  if (view) showView(Number(view));
  if (more !== undefined) button.closest("table").classList.add("all");
});

byId("machine").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const at = (panes.selection.at ?? -1) + step;
  if (!(at >= 0 && at < panes.view.texts.length)) return;
  event.preventDefault();
  panes.selectInstruction(at);
});

byId("find").addEventListener("keydown", ({ key, target }) => key === "Enter" && panes.find(target.value.trim()));
byId("view").addEventListener("change", (event) => showView(Number(event.target.value)));

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => chart.paint());
byId("theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
  style.colorScheme = isDark ? "light" : "dark";
  chart.paint();
});

showView(0);
