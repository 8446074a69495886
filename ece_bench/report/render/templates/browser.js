// Texts and names enter the page only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const english = new Map(Object.entries(data.english));
const SIDES = ["cause", "effect"];
const PAGE_SIZE = 50;
let waiting = [];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function markedText(text, pairs) {
  const characters = [...text]; // offsets count code points
  const sides = characters.map(() => ["", ""]);
  for (const pair of pairs) {
    pair.forEach(([, args], side) => {
      for (const [, span, offset] of args) {
        const found = text.indexOf(span);
        if (offset === null && found < 0) continue;
        const start = offset ?? [...text.slice(0, found)].length;
        for (const marks of sides.slice(start, start + [...span].length)) marks[side] = SIDES[side];
      }
    });
  }
  const classes = sides.map((marks) => marks.join(" ").trim());
  const paragraph = element("p", "");
  for (let start = 0, end = 1; end <= characters.length; end++) {
    if (classes[end] === classes[start]) continue;
    const piece = characters.slice(start, end).join("");
    paragraph.append(classes[start] ? element("mark", classes[start], piece) : piece);
    start = end;
  }
  return paragraph;
}

function describeEvent([type, args]) {
  const name = english.has(type) ? `${english.get(type)} (${type})` : type;
  return args.length ? `${name} [${args.map(([role, span]) => `${role}: ${span}`).join("; ")}]` : name;
}

function column(title, text, pairs) {
  const lines = pairs.length ? pairs.map((pair) => pair.map(describeEvent).join(" → ")) : ["no pair"];
  const list = element("ul", "", ...lines.map((line) => element("li", "", line)));
  return element("div", "", element("b", "", title), markedText(text, pairs), list);
}

function showMore() {
  const model = data.models[byId("model").value];
  for (const index of waiting.splice(0, PAGE_SIZE)) {
    const { id, text, gold } = data.texts[index];
    const errors = model.errors[index].map((kind) => data.kinds[kind]).join(", ") || "No error";
    const heading = element("p", "note", `Text ${id}: ${errors}`);
    const columns = [column("Gold", text, gold), column("Predicted", text, model.pairs[index])];
    byId("list").append(element("article", "", heading, ...columns));
  }
  byId("more").hidden = !waiting.length;
}

function filter() {
  const { errors } = data.models[byId("model").value];
  const kind = byId("kind").value;
  const search = byId("search").value;
  const wanted = (found) =>
    ({ all: true, any: found.length > 0, none: !found.length })[kind] ?? found.includes(Number(kind));
  waiting = [...data.texts.keys()].filter((i) => wanted(errors[i]) && data.texts[i].text.includes(search));
  byId("count").textContent = `${waiting.length} of ${data.texts.length} test texts.`;
  byId("list").replaceChildren();
  showMore();
}

data.models.forEach((model, index) => byId("model").add(new Option(model.label, index)));
data.kinds.forEach((kind, index) => byId("kind").add(new Option(kind, index), index + 1));
for (const id of ["model", "kind", "search"]) byId(id).addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
filter();
