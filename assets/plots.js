// What Dash's plots and grid cannot be told through their properties.
((lab, callbacks) => {
  callbacks.savePlot = () => {
    const [name, format] = window.dash_clientside.callback_context.triggered_id.key.split(".");
    const plot = document.querySelector(`#plot-${name} .js-plotly-plot`);
    window.Plotly.downloadImage(plot, { format, filename: name, width: null, height: null, scale: format === "png" ? 2 : 1 });
  };

  // Plotly is large. It loads, and draws once off screen, while the user is still looking for a file.
  const preload = () => {
    if (lab.drawn.analysis || window.Plotly) return;
    const onload = async () => {
      const traces = ["bar", "box", "scatter"].map((type) => ({ type, y: [1, 2] }));
      window.Plotly.purge(await window.Plotly.newPlot(document.createElement("div"), traces));
    };
    document.body.append(Object.assign(document.createElement("script"), { src: window._dashPlotlyJSURL, onload }));
  };
  addEventListener("painted", preload, { once: true });

  // The grid keeps the rows that it has fetched, until it is told that they are out of date.
  let fetchedFor = null;
  addEventListener("painted", () => {
    const { analysis, pending } = lab.drawn;
    const grid = document.querySelector("#grid .ag-root") && window.dash_ag_grid.getApi("grid");
    if (!analysis || pending) return;
    const { selected, reason, search, ...view } = analysis.view;
    const { decisions, decided_on, ...recipe } = analysis.recipe;
    const now = [{ ...analysis, recipe, view }, decisions].map((part) => JSON.stringify(part));
    if (grid && view.tab === "rows" && fetchedFor && String(now) !== String(fetchedFor)) {
      if (now[0] !== fetchedFor[0]) grid.paginationGoToFirstPage(); // but a decision leaves the user's place alone
      grid.purgeInfiniteCache();
    }
    if (grid && !selected.length) grid.deselectAll();
    fetchedFor = view.tab === "rows" ? now : null;
  });
})((window.OutlierLab ??= {}), ((window.dash_clientside ??= {}).outlierlab ??= {}));
