// Sorting and copying tables.
const collator = new Intl.Collator("en", { numeric: true });
// Each row's place in the table as it was made.
const places = new WeakMap();

function sortKey(row, column, isText) {
  const text = row.cells[column].textContent.trim();
  if (isText) return text || null;
  return /^[-+]?\d/.test(text) ? parseFloat(text) : null;
}

// `direction` is 1, -1, or 0 for the original order. Rows without a value come last.
function sortTable(table, column, isText, direction) {
  for (const body of table.tBodies) {
    const rows = [...body.rows].sort((a, b) => places.get(a) - places.get(b));
    const headings = rows.filter((row) => row.matches(".section"));
    for (const heading of headings) heading.hidden = direction !== 0 && headings.length > 1;
    const keys = new Map(rows.map((row) => [row, headings.includes(row) ? null : sortKey(row, column, isText)]));
    const group = (row) => (headings.includes(row) ? 0 : keys.get(row) === null ? 2 : 1);
    const compare = (a, b) => (isText ? collator.compare(a, b) : a - b);
    const order = (a, b) => group(a) - group(b) || direction * compare(keys.get(a), keys.get(b));
    body.append(...(direction ? rows.sort(order) : rows));
  }
}

function makeSortable(table) {
  all("tbody tr", table).forEach((row, place) => places.set(row, place));
  const headers = all("thead tr:last-child th", table);
  headers.forEach((header, column) => {
    const isText = "text" in header.dataset;
    const first = isText || "rising" in header.dataset ? 1 : -1;
    const button = element("button", "sort", ...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const current = { ascending: 1, descending: -1 }[header.ariaSort] ?? 0;
      const direction = current === 0 ? first : current === first ? -first : 0;
      for (const each of headers) each.ariaSort = null;
      header.ariaSort = direction ? (direction > 0 ? "ascending" : "descending") : null;
      sortTable(table, column, isText, direction);
    });
  });
}

// By table and format: the head, a piece for each row in its original place, and the tail.
const copies = (async () => {
  const bytes = Uint8Array.from(atob(byId("copies").textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
})();
let toastTimer;

async function copyTable(name, button) {
  const [head, ...pieces] = (await copies)[name][button.value];
  const table = all("table").find((each) => each.dataset.name === name);
  const rows = all("tbody tr:not([hidden])", table).map((row) => pieces[places.get(row)]);
  const text = head + rows.join("") + pieces.at(-1);
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const box = byId("by-hand").querySelector("textarea");
    box.value = text;
    byId("by-hand").showModal();
    return box.select();
  }
  byId("toast").textContent = `Copied as ${button.textContent}`;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 2500);
}

all("table").forEach(makeSortable);
for (const button of all(".copy button")) {
  button.addEventListener("click", () => copyTable(button.parentNode.dataset.table, button));
}
