// The code before and after one pass. A listing is unpacked when it is first opened.

async function unpack(snapshot) {
  if (!snapshot.rows) {
    const bytes = Uint8Array.from(atob(snapshot.listing), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    snapshot.rows = (await new Response(stream).text()).split("\n").map((row) => {
      const tab = row.indexOf("\t");
      return { line: Number(row.slice(0, tab)), text: row.slice(tab + 1) };
    });
  }
  return snapshot.rows;
}

class Passes {
  constructor(onPickLine) {
    this.sides = ["before", "after"].map((id) => {
      const side = { id, rows: [] };
      side.listing = new Listing(byId(id), (index) => side.rows[index].line && onPickLine(side.rows[index].line));
      return side;
    });
  }

  show(view) {
    this.view = view;
    byId("passes").hidden = !view.passes.length;
    byId("pass-panes").hidden = true;
    byId("pass-names").replaceChildren(...view.passes.map((snapshot, index) => {
      const button = element("button", "", snapshot.name, element("small", "", number(snapshot.instructions)));
      button.addEventListener("click", () => this.open(index));
      return button;
    }));
  }

  async open(index) {
    const { passes, subject } = this.view;
    const input = () => report.inputs[subject].lines.map((text, at) => ({ line: at + 1, text }));
    const listings = [index ? await unpack(passes[index - 1]) : input(), await unpack(passes[index])];
    byId("pass-panes").hidden = false;
    [...byId("pass-names").children].forEach((button, each) => button.classList.toggle("selected", each === index));
    this.sides.forEach((side, each) => {
      const others = new Set(listings[1 - each].map((row) => row.text));
      side.rows = listings[each];
      byId(`${side.id}-title`).textContent = `${each ? "After" : "Before"} ${passes[index].name}`;
      side.listing.show(side.rows.length, (at) => this.row(side.rows[at], others));
    });
    this.follow(this.line);
  }

  row({ line, text }, others) {
    const made = element("div", "row", element("span", "number", line ? `${line}` : ""), element("span", "", shortened(text)));
    made.classList.toggle("changed", !others.has(text));
    made.classList.toggle("selected", line > 0 && line === this.line);
    return made;
  }

  follow(line) {
    this.line = line;
    for (const { rows, listing } of this.sides) {
      const [first, end] = listing.inView();
      const isWanted = (row) => line && row.line === line;
      const index = rows.slice(first, end).some(isWanted) ? -1 : rows.findIndex(isWanted);
      listing.reveal(index < 0 ? undefined : index);
    }
  }
}
