// Keys press the buttons that are on the page.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const press = (selector) => {
    event.preventDefault();
    document.querySelector(selector)?.click();
  };
  const writing = target.matches("textarea, input:is(:not([type]), [type=text])");
  if ((event.ctrlKey || event.metaKey) && !writing && ["z", "y"].includes(key?.toLowerCase())) {
    return press(key.toLowerCase() === "y" || event.shiftKey ? "#redo" : "#undo");
  }
  if (window.OutlierLab.look().presenting) {
    if (key === "Escape") return press("#leave");
    const way = { ArrowLeft: "Previous", PageUp: "Previous", ArrowRight: "Next", PageDown: "Next" }[key];
    const busy = target.closest("input:not([type=checkbox]), select, textarea, #grid");
    if (way && !event.altKey && !busy) press(`[aria-label="${way} step"]`);
  } else if (target.role === "tab") {
    target[{ ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[key]]?.focus();
  }
});

// A double click is one click, also where the first has put another button under the pointer.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest("button.btn:not(.repeats), .modal") && !event.target.closest("input, label, summary")) {
      event.stopPropagation();
    }
  },
  true,
);
