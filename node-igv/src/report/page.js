// The page's state, and what each key and click does to it.
/* global report, graphOf, findNodes, draw, highlight, fitDrawing, reveal, enablePanAndZoom */
/* global listSteps, setLines, paintLines, scrollToLine, showStepDetails, showNodeDetails */

const byId = (id) => document.getElementById(id);
const READABLE_SCALE = 0.62;
const state = { number: 0, chosenId: null, matches: new Set(), wantsNeighbourhood: false };
const currentStep = () => report.steps[state.number] ?? { name: "This report has no graphs." };
const currentGraph = () => graphOf(currentStep().graph);
const showsNeighbourhood = () => state.wantsNeighbourhood || !currentGraph().drawing;

function redraw() {
  const graph = currentGraph();
  const fallback = () => graph.nodes.find((node) => node.isControl && /Start/.test(node.caption)) ?? graph.nodes[0];
  const centre = showsNeighbourhood() ? (graph.byId.get(state.chosenId) ?? fallback()) : undefined;
  const omitted = draw(currentStep(), graph, centre);
  fitDrawing(READABLE_SCALE);
  const reason = graph.drawing ? "" : "Too large to draw whole. ";
  const around = centre && `${reason}Around node ${centre.id}${omitted ? `, without ${omitted} neighbours` : ""}.`;
  byId("hint").textContent = around ?? "Drag to pan, scroll to zoom.";
  byId("scope").textContent = state.wantsNeighbourhood ? "Whole graph" : "Neighbourhood";
  byId("scope").hidden = !graph.drawing;
}

function showChoice() {
  const [step, graph] = [currentStep(), currentGraph()];
  const node = graph.byId.get(state.chosenId);
  highlight(node, state.matches);
  reveal(node);
  scrollToLine(state.chosenId);
  paintLines(step, state.chosenId, state.matches);
  if (state.chosenId === null) showStepDetails(step, graph);
  else showNodeDetails(step, graph, state.chosenId);
}

function choose(id) {
  state.chosenId = id;
  if (id !== null && showsNeighbourhood()) redraw();
  showChoice();
}

function search() {
  const query = byId("search").value;
  state.matches = new Set(findNodes(currentGraph(), query));
  byId("matches").textContent = query.trim() ? `${state.matches.size} found${state.matches.size > 1 ? "; Enter for the next" : ""}` : "";
}

function chooseNextMatch() {
  const ids = [...state.matches].map((node) => node.id);
  choose(ids[(ids.indexOf(state.chosenId) + 1) % ids.length] ?? null);
}

function goTo(number) {
  const former = currentStep();
  state.number = Math.max(0, Math.min(report.steps.length - 1, number));
  const step = currentStep();
  if (step.group !== former.group) state.chosenId = null;
  document.querySelector(".step[aria-current]")?.removeAttribute("aria-current");
  const button = document.querySelector(`.step[data-step="${state.number}"]`);
  button?.setAttribute("aria-current", "step");
  button?.scrollIntoView({ block: "nearest" });
  byId("error").textContent = step.error ?? "";
  byId("error").hidden = !step.error;
  setLines(step, currentGraph());
  search();
  redraw();
  showChoice();
}

document.addEventListener("click", ({ target }) => {
  const { node, step } = target.closest("[data-node], [data-step]")?.dataset ?? {};
  if (node) choose(Number(node));
  else if (step) goTo(Number(step));
  else if (target.closest("#drawing")) choose(null);
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target === byId("search");
  const stride = { ArrowUp: -1, ArrowDown: 1, ...(isTyping ? {} : { ArrowLeft: -1, ArrowRight: 1 }) }[event.key];
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (stride) goTo(state.number + stride);
  else if (event.key === "Enter" && isTyping) chooseNextMatch();
  else if (event.key === "/" && !isTyping) byId("search").select();
  else if (event.key === "Escape" && !isTyping) choose(null);
  else return;
  event.preventDefault();
});

byId("search").addEventListener("input", () => {
  search();
  state.chosenId = null;
  chooseNextMatch();
});
byId("fit").addEventListener("click", () => fitDrawing(0));
byId("scope").addEventListener("click", () => {
  state.wantsNeighbourhood = !state.wantsNeighbourhood;
  redraw();
  showChoice();
});
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
const repaint = () => paintLines(currentStep(), state.chosenId, state.matches);
byId("text").addEventListener("scroll", repaint);
addEventListener("resize", repaint);

document.title = byId("title").textContent = report.title;
listSteps();
enablePanAndZoom();
// Open on a failure if there is one, else on the first graph that has nodes.
const failure = report.steps.findIndex((step) => step.error);
goTo(failure >= 0 ? failure : report.steps.findIndex((step) => step.nodes > 0));
