// Undo and redo. The history holds only what has been drawn, so a change that fails leaves it as it was.
((lab, callbacks) => {
  const MOST = 100;
  const PAUSE = 1200; // milliseconds after which more typing or sliding is a new change
  const work = ({ view, link, tried, ...rest }) => JSON.stringify(rest);
  let past = { states: [], at: 0, ...JSON.parse(sessionStorage.getItem("analyses")) };
  let [heading, clicks, typedAt] = [null, 0, 0];

  addEventListener("painted", () => {
    const { analysis, session } = lab.drawn;
    const typed = session.entry || document.activeElement.matches(".live");
    const now = past.states[past.at];
    if (!analysis || analysis.upload !== now?.upload) past = { states: analysis ? [analysis] : [], at: 0 };
    else if (heading !== null && work(past.states[heading]) === work(analysis)) past.at = heading;
    else if (work(now) !== work(analysis)) {
      const goesOn = typed && Date.now() - typedAt < PAUSE;
      const earlier = past.states.slice(0, past.at + (goesOn ? 0 : 1)).slice(-MOST);
      const undone = goesOn && earlier.length && work(earlier.at(-1)) === work(analysis);
      past.states = undone ? earlier : [...earlier, analysis];
      past.at = past.states.length - 1;
      typedAt = typed && !undone ? Date.now() : 0;
    }
    if (analysis) past.states[past.at] = analysis;
    heading = null;
    for (const [way, end] of [["undo", past.at === 0], ["redo", past.at >= past.states.length - 1]]) {
      if (lab.read(way, "disabled") !== end) lab.set(way, { disabled: end });
    }
  });

  function travel() {
    // A change that is under way belongs in the history first. Clicks add up meanwhile.
    if (document.querySelector("._dash-loading-callback")) return setTimeout(travel, 20);
    const clicked = (lab.read("redo", "n_clicks") ?? 0) - (lab.read("undo", "n_clicks") ?? 0);
    const to = Math.min(Math.max(past.at + clicked - clicks, 0), past.states.length - 1);
    clicks = clicked;
    if (to === past.at || !lab.drawn.analysis) return;
    const [state, { link, view: { tab } }] = [past.states[to], lab.drawn.analysis];
    [heading, typedAt] = [to, 0];
    lab.alert("");
    lab.set("analysis", { data: { ...state, link, view: { ...state.view, tab, selected: [], reason: "" } } });
  }
  callbacks.travel = () => void setTimeout(travel);

  addEventListener("pagehide", () => sessionStorage.setItem("analyses", JSON.stringify(past)));
})((window.OutlierLab ??= {}), ((window.dash_clientside ??= {}).outlierlab ??= {}));
