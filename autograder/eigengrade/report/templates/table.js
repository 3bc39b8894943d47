// Sorting and searching work on an array; only one page of rows is in the document, which keeps it quick.
const PAGE = 200;
const table = document.querySelector("#students table");
const search = document.querySelector("#search");
const more = document.querySelector("#more");
const collator = new Intl.Collator(undefined, { numeric: true });
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...table.tBodies[0].rows].map((element) => ({
  element,
  cells: [...element.cells].map((cell) => cell.textContent.trim()),
  text: plain(`${element.textContent} ${element.dataset.mistakes}`),
}));
let shown = PAGE;

function draw() {
  const words = plain(search.value).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => row.text.includes(word)));
  table.tBodies[0].replaceChildren(...found.slice(0, shown).map((row) => row.element));
  document.querySelector("#found").textContent = `${found.length} of ${rows.length}`;
  more.hidden = found.length <= shown;
}

table.tHead.addEventListener("click", (event) => {
  const header = event.target.closest("th");
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const at = header.cellIndex;
  const number = (row) => (isNaN(parseFloat(row.cells[at])) ? -1 : parseFloat(row.cells[at]));
  const byText = "text" in header.dataset;
  rows.sort((a, b) => sign * (byText ? collator.compare(a.cells[at], b.cells[at]) : number(a) - number(b)));
  draw();
});
search.addEventListener("input", () => { shown = PAGE; draw(); });
more.addEventListener("click", () => { shown += 5 * PAGE; draw(); });
// After Back, the browser puts the search text in only once the page has been shown.
addEventListener("pageshow", () => setTimeout(draw));
draw();
