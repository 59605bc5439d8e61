// Sends the action that a control carries in `data-action`, with the control's value.
((lab) => {
  const actionOf = (holder) => JSON.parse(holder.dataset.action);
  const areaOf = (element) => element.closest(".area")?.id;
  const NOTICES = { sample: "Opening the sample…", download: "Preparing the download…", reading: "Reading the file…" };

  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-action]");
    if (!button) return;
    const action = actionOf(button);
    const reads = button.dataset.reads;
    if (reads) action[reads] = document.getElementById(reads).value;
    lab.send(action, { notice: NOTICES[action.do] });
  });

  /** A slider and its number box show each other's value. Returns the box. */
  function mirror(input) {
    const box = document.getElementById(input.id.replace(/-slider$/, ""));
    const other = input === box ? document.getElementById(`${input.id}-slider`) : box;
    if (other && input.value !== "") lab.setProps(other.id, { value: Number(input.value) });
  }

  function values(field, input) {
    const together = field.closest("[data-together]")?.querySelectorAll("[data-key]") ?? [field];
    const valueOf = (other) => {
      const box = other === field ? input : other.querySelector("input:not([type=range])");
      return box.validity.badInput ? "…" : box.value; // a half-typed number must not pass for an empty box
    };
    return Object.fromEntries([...together].map((other) => [other.dataset.key, valueOf(other)]));
  }

  function changed(event) {
    const input = event.target;
    const field = input.closest(".field[data-action]");
    if (!field) return;
    const { when_done: whenDone, ...action } = actionOf(field);
    const typed = input.tagName !== "SELECT";
    if ((event.type === "input") !== (typed && !whenDone)) return;
    Object.assign(action, field.dataset.key ? { values: values(field, input) } : { value: input.value });
    lab.redraw(areaOf(field));
    const typing = typed && !whenDone ? areaOf(field) : null;
    lab.send(action, { gesture: typed ? input.id : null, typing, notice: NOTICES[action.do] });
    if (input.closest(".slider")) setTimeout(() => mirror(input)); // while the server is at work
  }
  document.addEventListener("input", changed, true);
  document.addEventListener("change", changed, true);

  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
    if (by && event.target.role === "tab" && !lab.look().presenting) event.target[by]?.focus();
  });

  lab.local.copy = async ({ text }) => {
    try {
      await navigator.clipboard.writeText(text);
      lab.notice("Copied the link.");
      setTimeout(() => lab.notice(""), 1500);
    } catch {
      window.prompt("Copy this link:", text); // browsers keep the clipboard from plain-HTTP pages
    }
  };
})(window.OutlierLab);
