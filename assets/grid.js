// Keeps the grid of flagged rows in step with the analysis.
((lab) => {
  let stamp = "";
  const selectedRows = () => lab.session.analysis?.view.selected ?? [];

  lab.listeners.push((reply, before) => {
    const grid = document.getElementById("grid") && window.dash_ag_grid.getApi("grid");
    if (grid && stamp && reply.rows && reply.rows !== stamp) {
      grid.paginationGoToFirstPage();
      grid.purgeInfiniteCache();
    }
    if (grid && before.analysis?.view.selected.length && !selectedRows().length) grid.deselectAll();
    if (!reply.pending) stamp = reply.rows;
  });

  window.dash_clientside.outlierlab.rowsSelected = (chosen) => {
    const rows = (chosen ?? []).map((entry) => entry.row);
    if (rows.length || selectedRows().length) queueMicrotask(() => lab.send({ do: "select", rows }, { gesture: "grid" }));
  };
})(window.OutlierLab);
