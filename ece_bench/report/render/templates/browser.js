// The error browser. A pair is [cause, effect], and an event is [type, [[role, text, start], ...]].
const corpora = JSON.parse(byId("data").textContent);
const filters = bindForm(byId("texts"), ["a", "b", "q"]);
const kinds = new Map([...filters.kind.options].map((option) => [option.value, option]));
const SIDES = ["cause", "effect"];
const VERDICTS = { right: "✓ Right", close: "≈ Close", wrong: "✗ Wrong", missed: "Missed" };
const PAGE_SIZE = 20;
// By the choice of texts, whether to show one on which model A, and model B, is right.
const SHOWN = {
  any: (a, b) => !(a && b),
  a: (a, b) => a && !b,
  b: (a, b) => b && !a,
  neither: (a, b) => !a && !b,
  both: (a, b) => a && b,
  all: () => true,
};

const englishName = (corpus, type) => (Object.hasOwn(corpus.english, type) ? corpus.english[type] : type);
// Ignores case, and the full-width forms that Chinese keyboards type.
const searchable = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

function markedText(text, pairs, language) {
  const characters = [...text]; // Offsets count code points.
  const sides = characters.map(() => ["", ""]);
  for (const pair of pairs) {
    pair.forEach(([, args], side) => {
      for (const [, span, offset] of args) {
        const length = [...span].length;
        const isPlaced = offset !== null && characters.slice(offset, offset + length).join("") === span;
        if (!isPlaced && !text.includes(span)) continue;
        const start = isPlaced ? offset : [...text.slice(0, text.indexOf(span))].length;
        for (const marks of sides.slice(start, start + length)) marks[side] = SIDES[side];
      }
    });
  }
  const classes = sides.map((marks) => marks.join(" ").trim());
  const paragraph = Object.assign(element("p", "text"), { lang: language });
  for (let start = 0, end = 1; end <= characters.length; end++) {
    if (classes[end] === classes[start]) continue;
    const piece = characters.slice(start, end).join("");
    paragraph.append(classes[start] ? element("mark", classes[start], piece) : piece);
    start = end;
  }
  return paragraph;
}

function pairItem(corpus, pair, gold, className, ...label) {
  const events = pair.map(([type, args], side) => {
    const inGold = (role, span) => gold.some((each) => each[side][1].some(([r, s]) => r === role && s === span));
    const parts = args.flatMap(([role, span]) => [
      " ",
      element("span", "argument", element("small", "", role), " ", element("span", inGold(role, span) ? "" : "stray", span)),
    ]);
    const name = Object.assign(element("b", "", englishName(corpus, type)), { title: type });
    return element("span", `event ${SIDES[side]}`, name, ...parts);
  });
  return element("li", className, element("div", "", ...label), events[0], " → ", events[1]);
}

function column(heading, text, items, ...rest) {
  const list = items.length ? element("ul", "", ...items) : element("p", "note", "No pair");
  return element("section", "", heading, text, list, ...rest);
}

function goldColumn(corpus, { text, gold }) {
  const items = gold.map((pair, n) => pairItem(corpus, pair, gold, "gold", element("small", "", `Gold pair ${n + 1}`)));
  return column(element("h3", "", "Gold"), markedText(text, gold, corpus.language), items);
}

function modelColumn(corpus, model, letter, index) {
  const { text, gold } = corpus.texts[index];
  const [pairs, verdicts, errors] = [model.pairs[index], model.verdicts[index], model.errors[index]];
  const badge = (verdict) => element("span", `verdict ${verdict}`, VERDICTS[verdict]);
  const items = pairs.map((pair, n) => {
    const [verdict, match] = verdicts[n];
    const which = element("small", "", match === null ? "" : ` gold pair ${match + 1}`);
    return pairItem(corpus, pair, gold, verdict, badge(verdict), which);
  });
  const missed = [...gold.keys()].filter((n) => !verdicts.some(([, match]) => match === n)).map((n) => n + 1);
  const tags = errors.map((kind) => Object.assign(element("span", "tag", kinds.get(kind).text), { title: kinds.get(kind).title }));
  const missing = element("small", "", ` gold pair${missed.length > 1 ? "s" : ""} ${missed.join(", ")} `);
  const summary = element("p", "errors", ...(missed.length ? [badge("missed"), missing] : []), ...tags);
  const heading = element("h3", "", `${letter}: ${model.label}`, element("small", "", ` seed ${model.seed}`));
  return column(heading, markedText(text, pairs, corpus.language), items, summary);
}

// Gives a select these options, if any are given, and chooses `wanted` or else the default.
function choose(select, wanted, choices, fallback = 0) {
  if (choices && select.choices !== choices) {
    select.choices = choices;
    select.replaceChildren(...choices.map(({ name, label }) => new Option(label, name)));
  }
  const found = [...select.options].findIndex((option) => option.value === wanted);
  select.selectedIndex = found < 0 ? Math.min(fallback, select.length - 1) : found;
  return choices ? choices[select.selectedIndex] : select.value;
}

function matchingTexts(corpus, models, show, kind, search) {
  const words = searchable(search).split(" ");
  return [...corpus.texts.keys()].filter((index) => {
    const { id, text, gold } = corpus.texts[index];
    // An id finds its text, whatever the other filters say.
    if (searchable(id) === words.join(" ")) return true;
    const errors = models.map((model) => model.errors[index]);
    if (!SHOWN[show](...errors.map((found) => !found.length))) return false;
    if (kind && !errors.flat().includes(kind)) return false;
    const types = [gold, ...models.map((model) => model.pairs[index])].flat(2).map(([type]) => type);
    const fields = [id, text, ...types, ...types.map((type) => englishName(corpus, type))].map(searchable);
    return fields.some((field) => words.every((word) => field.includes(word)));
  });
}

painters.texts = (parameters) => {
  const corpus = choose(filters.corpus, parameters.get("corpus"), corpora);
  const models = ["a", "b"].map((name, n) => choose(filters[name], parameters.get(name), corpus.models, n));
  const [show, kind] = ["show", "kind"].map((name) => choose(filters[name], parameters.get(name)));
  const search = parameters.get("q") ?? "";
  // Setting it needlessly would break off a word that is being composed.
  if (filters.q.value !== search) filters.q.value = search;
  const state = Object.fromEntries(new FormData(filters.q.form));
  const link = (text, changes) => Object.assign(element("a", "", text), { href: address("texts", { ...state, ...changes }) });

  const only = corpus.texts.findIndex(({ id }) => id === parameters.get("id"));
  const found = only < 0 ? matchingTexts(corpus, models, show, kind, search) : [only];
  const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, parseInt(parameters.get("page")) || 1));
  const articles = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((index) => {
    const text = corpus.texts[index];
    const columns = models.map((model, n) => modelColumn(corpus, model, "AB"[n], index));
    return element("article", "", element("h2", "", link(`Text ${text.id}`, { id: text.id })), goldColumn(corpus, text), ...columns);
  });
  const hidden = matchingTexts(corpus, models, "all", "", search).length - found.length;
  const count = [`${found.length} of ${corpus.texts.length} test texts of ${corpus.label}. `];
  if (only >= 0) count.push(link("Back to the list", {}));
  else if (searchable(search) && hidden) count.push(link(`Show ${hidden} more that the filters hide`, { show: "all", kind: "" }));
  byId("count").replaceChildren(...count);
  byId("list").replaceChildren(...articles);
  const turn = (text, to) => (to >= 1 && to <= pages ? link(text, { page: to }) : element("span", ""));
  byId("pages").replaceChildren(...(pages > 1 ? [turn("← Previous", page - 1), `Page ${page} of ${pages}`, turn("Next →", page + 1)] : []));
};
