// The browser's half of callbacks/answer.py: paints what was drawn, and goes back to it when the server is out of reach.
((lab, callbacks) => {
  const { BOXES } = lab;
  const painted = new Map();
  let outage = null; // while requests fail: whether a change was lost, and the timer of the next try
  const set = (lab.set = (id, props) => window.dash_clientside.set_props(id, props));
  lab.read = (id, property) => window.dash_component_api.getLayout(id).props[property];
  lab.alert = (text) => set("alert", { children: text });
  lab.base = () => new URL(JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix, location).href;

  // A box that reports every key keeps what has been typed in it since the call.
  function paintAreas(changes, keepTyped) {
    const typedIn = keepTyped && document.activeElement.matches(".live") && document.activeElement.closest(".area").id;
    changes.filter(([id]) => id !== typedIn).forEach(([id, props]) => set(id, withGridFilters(props)));
  }

  function withGridFilters(props) {
    if (props.id === "grid" && document.getElementById("grid")) props.filterModel = lab.read("grid", "filterModel") ?? {};
    [props.children].flat().forEach((child) => child?.props && withGridFilters(child.props));
    return props;
  }

  Object.assign(callbacks, {
    arrive() {
      const [, link] = location.href.slice(lab.base().length).match(/^s\/([^/?#]+)/) ?? [];
      return [{ origin: lab.base(), link, draft: new URLSearchParams(location.search).get("analysis") }, lab.look()];
    },
    paint(changes, drawn) {
      const earlier = lab.drawn;
      lab.drawn = drawn;
      changes.forEach((change) => painted.set(JSON.stringify(change[0]), change));
      paintAreas(changes, lab.typedSince(lab.calledAt));
      if (changes.some(([id]) => id === "selection") && lab.look().phone) showCard(drawn.analysis, earlier?.analysis);
      const moved = earlier && earlier.analysis?.upload !== drawn.analysis?.upload;
      const address = lab.base() + drawn.session.address;
      if (address !== location.href) history[moved ? "pushState" : "replaceState"](null, "", address);
      if (outage && !outage.lostChange) lab.alert("");
      clearTimeout(outage?.timer);
      outage = null;
      dispatchEvent(new Event("painted"));
    },
    mirror(box, slider) {
      const { callback_context: context, no_update: same } = window.dash_clientside;
      const slid = context.triggered.some(({ prop_id: id }) => id.endsWith("-slider.value"));
      if (Number(slider) === box) return [same, same];
      return slid ? [Number(slider), same] : [same, typeof box === "number" ? box : same];
    },
    nothing: () => "",
  });

  function showCard(analysis, earlier) {
    const selected = String(analysis?.view.selected ?? "");
    if (selected && selected !== String(earlier?.view.selected)) {
      requestAnimationFrame(() => document.getElementById("card").scrollIntoView({ block: "nearest" }));
    }
  }

  lab.isOnScreen = () =>
    JSON.stringify([lab.read("analysis", "data") ?? null, BOXES.map((box) => lab.read(box, "value") ?? null)]) ===
    JSON.stringify([lab.drawn?.analysis, lab.drawn?.session.boxes]);

  lab.failed = (refusal, edit) => {
    const { analysis, session } = lab.drawn ?? {};
    const lostChange = session && (edit || !lab.isOnScreen());
    if (lostChange) {
      // The change may have been saved although its answer was lost, so the next drawing saves again.
      set("drawn", { data: (lab.drawn = { ...lab.drawn, session: { ...session, stored: "" } }) });
      set("analysis", { data: analysis });
      BOXES.forEach((box, place) => set(box, { value: session.boxes[place] }));
      paintAreas(structuredClone([...painted.values()]), true);
    }
    clearTimeout(outage?.timer);
    const again = () => (lab.drawn ? lab.redraw() : set("address", { data: callbacks.arrive()[0] }));
    outage = { lostChange: lostChange || outage?.lostChange, timer: refusal ? null : setTimeout(again, 2000) };
    const lost = "The server did not answer, so that change was not made. Your earlier work is safe. Try again.";
    lab.alert(refusal ?? (outage.lostChange ? lost : "The server is not answering. Trying again…"));
  };

  addEventListener("popstate", () => location.reload());
})((window.OutlierLab ??= {}), ((window.dash_clientside ??= {}).outlierlab ??= {}));
