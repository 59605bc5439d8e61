// Undo and redo. The tab keeps the earlier analyses, also across a reload.
((lab) => {
  const MOST = 100;
  const PAUSE = 1200; // milliseconds after which more typing or sliding is a new change
  const work = (analysis) => JSON.stringify([analysis.recipe, analysis.frozen, analysis.test_file]);
  let past = { upload: null, undo: [], redo: [], ...JSON.parse(sessionStorage.getItem("history")) };
  let last = { gesture: null, at: 0 };
  let enabled = {};

  lab.listeners.push(({ session: { analysis } }, before, entries) => {
    const { action, gesture } = entries.at(-1);
    if (analysis?.upload !== past.upload) {
      past = { upload: analysis?.upload, undo: [], redo: [] };
    } else if (before.analysis && analysis && action.do !== "restore" && work(before.analysis) !== work(analysis)) {
      const continued = gesture && gesture === last.gesture && Date.now() - last.at < PAUSE;
      if (action.do === "cancel") past.undo.pop();
      else if (!continued) past.undo = [...past.undo.slice(-MOST), before.analysis];
      past.redo = [];
      last = { gesture, at: Date.now() };
    }
    for (const way of ["undo", "redo"]) {
      if (enabled[way] !== past[way].length > 0) lab.setProps(way, { disabled: !(enabled[way] = past[way].length > 0) });
    }
  });

  function travel(from, to) {
    if (!lab.idle()) return setTimeout(() => travel(from, to), 30); // the change in flight belongs in the history first
    if (!past[from].length) return;
    past[to].push(lab.session.analysis);
    last = { gesture: null, at: 0 };
    lab.send({ do: "restore", analysis: past[from].pop() });
  }
  lab.local.undo = () => travel("undo", "redo");
  lab.local.redo = () => travel("redo", "undo");

  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    const writing = event.target.matches("textarea, input:not([type=number], [type=range])");
    if (!(event.ctrlKey || event.metaKey) || writing || !["z", "y"].includes(key)) return;
    event.preventDefault();
    lab.send({ do: key === "y" || event.shiftKey ? "redo" : "undo" });
  });
  addEventListener("pagehide", () => sessionStorage.setItem("history", JSON.stringify(past)));
})(window.OutlierLab);
