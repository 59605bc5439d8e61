// Light and dark, and Present. Both belong to this browser and not to the analysis.
((lab) => {
  const root = document.documentElement;
  const systemDark = matchMedia("(prefers-color-scheme: dark)").matches;

  function setTheme(theme) {
    root.dataset.bsTheme = root.dataset.agThemeMode = theme;
  }
  setTheme(localStorage.getItem("theme") ?? (systemDark ? "dark" : "light"));

  const large = matchMedia("(min-width: 1700px)");
  large.onchange = () => lab.send({ do: "refresh" });

  lab.look = () => ({
    dark: root.dataset.bsTheme === "dark",
    presenting: root.classList.contains("presenting"),
    large_screen: large.matches,
  });

  lab.local.theme = () => {
    setTheme(lab.look().dark ? "light" : "dark");
    localStorage.setItem("theme", root.dataset.bsTheme);
    lab.send({ do: "refresh" });
  };

  lab.local.present = ({ value }) => {
    root.classList.toggle("presenting", value);
    document.getElementById(value ? "leave" : "present").focus();
    lab.send({ do: "refresh" });
  };

  document.addEventListener("keydown", (event) => {
    if (!lab.look().presenting) return;
    if (event.key === "Escape") return lab.send({ do: "present", value: false });
    const by = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 }[event.key];
    if (!by || event.altKey || event.target.closest("input, select, textarea, #grid")) return;
    event.preventDefault();
    lab.send({ do: "walk", by });
  });

  lab.listeners.push((reply) => reply.session.analysis || root.classList.remove("presenting"));
})(window.OutlierLab);
