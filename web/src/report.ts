// A report's paragraphs and tables, as elements.
import { make } from "./dom";
import type { Block, Table } from "./protocol";

function tableOf({ headings, rows }: Table) {
  const side = (column: number) => (headings[column].right ? "number" : "");
  const head = headings.map(({ text }, i) => make("th", { scope: "col", className: side(i) }, text));
  const body = rows.map(({ cells, runsOn }) => {
    const cell = (text: string, i: number) =>
      runsOn && i === cells.length - 1
        ? make("td", { colSpan: headings.length - i, className: "remark" }, text)
        : make("td", { className: side(i) }, text);
    return cells.some((text) => text) && make("tr", {}, ...cells.map(cell));
  });
  const table = make(
    "table",
    {},
    headings.some(({ text }) => text) && make("thead", {}, make("tr", {}, ...head)),
    make("tbody", {}, ...body),
  );
  return make("div", { className: "table", tabIndex: 0 }, table);
}

export function elementOf({ kind, texts, table }: Block) {
  switch (kind) {
    case "lines":
      return texts[0] !== "" && make("p", {}, texts[0]);
    case "list":
      return make("ul", {}, ...texts.map((text) => make("li", {}, text)));
    case "table":
      return tableOf(table);
    case "code":
      return make("pre", { tabIndex: 0 }, texts[1]);
  }
}
