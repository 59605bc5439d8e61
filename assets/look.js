// Light and dark, Present, and the size of the screen. They belong to this browser and not to the analysis.
((lab, callbacks) => {
  const root = document.documentElement;
  const media = { large_screen: "(min-width: 1700px)", phone: "(max-width: 820px)", touch: "(pointer: coarse)" };
  const queries = Object.entries(media).map(([name, query]) => [name, matchMedia(query)]);
  const setTheme = (theme) => (root.dataset.bsTheme = root.dataset.agThemeMode = theme);
  setTheme(localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));

  lab.look = () => ({
    dark: root.dataset.bsTheme === "dark",
    presenting: root.classList.contains("presenting"),
    ...Object.fromEntries(queries.map(([name, query]) => [name, query.matches])),
  });
  lab.redraw = () => lab.set("look", { data: lab.look() });
  queries.forEach(([, query]) => (query.onchange = lab.redraw));

  callbacks.switchTheme = () => {
    localStorage.setItem("theme", setTheme(lab.look().dark ? "light" : "dark"));
    lab.redraw();
  };
  callbacks.present = () => {
    const on = root.classList.toggle("presenting", window.dash_clientside.callback_context.triggered_id === "present");
    document.getElementById(on ? "leave" : "present").focus();
    lab.redraw();
  };
  addEventListener("painted", () => lab.drawn.analysis || root.classList.remove("presenting"));
})((window.OutlierLab ??= {}), ((window.dash_clientside ??= {}).outlierlab ??= {}));
