// The boxes that report every key. An edit under way may be about to put another step's text in one, so keys wait for it.
((lab) => {
  const COMMANDS = { deleteContentBackward: "delete", deleteContentForward: "forwardDelete", insertLineBreak: "insertLineBreak" };
  const isBox = (id) => [...lab.BOXES, ...lab.WORDS].includes(id) && document.getElementById(id);
  let keyAt = 0;
  lab.typedSince = (time) => keyAt > time;
  document.addEventListener("input", () => (keyAt = performance.now()), true);

  document.addEventListener("beforeinput", (event) => {
    const { id, type } = event.target;
    if (!isBox(id) || !event.cancelable) return;
    const text = type === "number" ? event.data?.replace(",", ".") : event.data; // or the box would read 1,5 as 15
    const key = { id, command: text ? "insertText" : COMMANDS[event.inputType], text };
    const held = lab.heldKeys();
    if (!held && (text ?? null) === event.data) return;
    event.preventDefault();
    if (key.command) held ? held.push(key) : press(key);
  });

  const press = ({ command, text }) => document.execCommand(command, false, text);

  const concerned = (keys) => [...new Set([document.activeElement.id, ...keys.map(({ id }) => id)])].filter(isBox);

  /** A box takes a moment to show the value that it has been given. */
  lab.boxesShow = (keys) => concerned(keys).every((id) => document.getElementById(id).value === String(lab.read(id, "value") ?? ""));

  /** A key must replace a number that was `rewritten` under the cursor, and not be added to it. */
  lab.typeHeld = (keys, rewritten) => {
    const focused = document.activeElement;
    for (const id of concerned(keys)) {
      const [box, own] = [document.getElementById(id), keys.filter((key) => key.id === id)];
      if (own.length) box.focus();
      if (rewritten.includes(id)) box.select();
      own.forEach(press);
    }
    if (keys.length) focused.focus();
  };
})((window.OutlierLab ??= {}));
