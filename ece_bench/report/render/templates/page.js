// The address is the page's only state: #target?key=value. `route` shows what it names.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
// By a view's id, the function that draws it from the address's parameters.
const painters = {};

// Texts and names enter the page only as text nodes, never as markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function address(id, values) {
  const query = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  return `#${id}${query && "?"}${query}`;
}

function route() {
  const [, id, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  const named = byId(id)?.closest(".view") ? byId(id) : null;
  const target = named ?? byId("leaderboard");
  const view = target.closest(".view");
  for (const each of all(".view")) each.classList.toggle("shown", each === view);
  for (const link of all("header > nav:first-child a:not(.brand)")) {
    link.ariaCurrent = link.hash === `#${target.id}` ? "page" : null;
  }
  painters[view.id]?.(new URLSearchParams(query));
  const heading = view.id === "leaderboard" ? "Leaderboard" : view.querySelector("h1").textContent;
  document.title = `${heading} · ECE-Bench`;
  // On Back and on reloading, the browser restores the scroll position itself.
  if (history.state?.visited) return;
  history.replaceState({ visited: true }, "");
  if (named) reveal(target);
}

function reveal(target) {
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  requestAnimationFrame(() => target.scrollIntoView());
}

// Keeps a view's form in the address. Choosing a corpus resets the fields in `ofCorpus`.
function bindForm(view, ofCorpus) {
  const form = view.querySelector("form");
  let typedAt = null;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    const values = Object.fromEntries(new FormData(form));
    if (target.name === "corpus") for (const name of ofCorpus) delete values[name];
    // A search makes one entry in the history, not one for each key.
    const isTyping = target.type === "search";
    const method = isTyping && typedAt === location.hash ? "replaceState" : "pushState";
    history[method]({ visited: true }, "", address(view.id, values));
    typedAt = isTyping ? location.hash : null;
    route();
  });
  return form.elements;
}

if (all(".ranking").length) {
  const fields = bindForm(byId("leaderboard"), ["metric"]);
  painters.leaderboard = (parameters) => {
    const having = (key, panels) => {
      const wanted = panels.filter((panel) => panel.dataset[key] === parameters.get(key));
      return wanted.length ? wanted : panels.filter((panel) => panel.dataset[key] === panels[0].dataset[key]);
    };
    const ofCorpus = having("corpus", all(".ranking"));
    const [shown] = having("metric", ofCorpus);
    for (const panel of all(".ranking")) panel.classList.toggle("shown", panel === shown);
    for (const input of [...fields].filter((field) => field.type === "radio")) {
      input.checked = input.value === shown.dataset[input.name];
      input.classList.toggle("main", input.name === "metric" && input.value === ofCorpus[0].dataset.metric);
    }
  };
}

byId("menu").addEventListener("click", ({ target }) => {
  if (target.closest("a")) byId("menu").hidePopover();
});
addEventListener("popstate", route);
// Coming back from another page, a browser may refill the forms after the first `route`.
addEventListener("pageshow", route);
