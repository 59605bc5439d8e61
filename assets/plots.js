// Turns what is done on a plot into actions: dragging a fence, zooming, and picking points.
((lab) => {
  const listening = new WeakSet();

  function send(action) {
    lab.redraw("panel"); // Plotly has changed the figure in place, even if the analysis turns out not to change
    lab.send(action);
  }

  function relaid(plot, changes) {
    const moved = Object.keys(changes).map((key) => key.match(/^shapes\[(\d+)\]\.x[01]$/)).filter(Boolean);
    if (moved.length) {
      // Grabbing an end of a line moves only that end.
      const end = plot.layout.shapes[moved[0][1]].name;
      return send({ do: "drag", end, position: changes[moved.at(-1)[0]] });
    }
    if (changes["xaxis.autorange"]) return send({ do: "zoom" });
    if ("xaxis.range[0]" in changes || "xaxis.range[1]" in changes) {
      const dated = plot.layout.xaxis.type === "date";
      const milliseconds = (text) => Date.parse(`${text.replace(" ", "T")}${text.includes(":") ? "Z" : ""}`);
      send({ do: "zoom", span: plot.layout.xaxis.range.map((end) => (dated ? milliseconds(end) : end)) });
    }
  }

  function clicked({ points: [point] }) {
    const { data: trace, customdata } = point;
    if (trace.meta === "rows") lab.send({ do: "select", rows: [customdata] });
    if (trace.meta === "values") lab.send({ do: "select_value", value: customdata });
    if (trace.meta === "actions") lab.send(customdata);
  }

  function selected(event) {
    const rows = event?.points.filter((point) => point.data.meta === "rows").map((point) => point.customdata);
    if (rows?.length) send({ do: "select", rows });
  }

  document.addEventListener("pointerover", (event) => {
    const plot = event.target.closest?.(".js-plotly-plot");
    if (!plot?.on || listening.has(plot)) return;
    listening.add(plot);
    plot.on("plotly_relayout", (changes) => relaid(plot, changes));
    plot.on("plotly_click", clicked);
    plot.on("plotly_selected", selected);
  });

  // Plotly is large. It loads, and draws once off screen, while the user is still looking for a file.
  let preloaded = false;
  lab.listeners.push((reply) => {
    if (preloaded || reply.session.analysis || window.Plotly) return;
    preloaded = true;
    const onload = async () => {
      const traces = ["bar", "box", "scatter"].map((type) => ({ type, y: [1, 2] }));
      window.Plotly.purge(await window.Plotly.newPlot(document.createElement("div"), traces));
    };
    document.body.append(Object.assign(document.createElement("script"), { src: window._dashPlotlyJSURL, onload }));
  });

  lab.local.save_plot = ({ name, format }) => {
    const plot = document.querySelector(`#plot-${name} .js-plotly-plot`);
    window.Plotly.downloadImage(plot, { format, filename: name, width: null, height: null, scale: format === "png" ? 2 : 1 });
  };
})(window.OutlierLab);
