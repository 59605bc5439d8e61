// Files in and out. An upload goes to the server in slices, so the browser never holds the table.
((lab, callbacks) => {
  const picker = Object.assign(document.createElement("input"), { type: "file", id: "file", hidden: true });
  picker.setAttribute("aria-label", "Choose a file");
  document.body.append(picker);
  let purpose = "open";
  let sending = null;
  let belongsTo = null; // the upload of the analysis that the file on its way is for
  let waitingRecipe = null; // dropped before there was a table to apply it to
  const notice = (text) => lab.set("notice", { children: text });

  async function isRecipe(file) {
    return /^\s*\{\s*"format":\s*\d+,\s*"(recipe|steps|reading)":/.test(await file.slice(0, 100).text().catch(() => ""));
  }

  async function take(file, wanted = "open") {
    if (wanted === "open" && (await isRecipe(file))) {
      if (lab.drawn?.analysis) return upload(file, "recipe");
      waitingRecipe = file;
      return notice("That is a saved recipe. Now drop the table to apply it to.");
    }
    upload(file, wanted);
  }

  async function upload(file, wanted) {
    const limits = document.getElementById("app").dataset;
    if (file.size > Number(limits.mostBytes)) return lab.alert(limits.tooLarge);
    sending?.abort();
    const { signal } = (sending = new AbortController());
    belongsTo = wanted === "open" ? null : lab.drawn.analysis.upload;
    const headers = { "X-File-Name": encodeURIComponent(file.name), "X-File-Size": file.size };
    if (wanted === "recipe" || wanted === "test_file") {
      headers["X-Beside"] = belongsTo;
      if (lab.drawn.analysis.link) headers["X-Link"] = lab.drawn.analysis.link;
    }
    const giveUp = () => headers["X-Claim"] && ask("DELETE", { headers, keepalive: true }).catch(() => {});
    window.addEventListener("pagehide", giveUp);
    lab.alert("");
    showProgress(file.name, 0);
    try {
      const begun = await ask("POST", { headers }); // never aborted, since cancelling needs its answer
      headers["X-Claim"] = begun.claim;
      const made = await sendParts(file, begun.part_bytes, headers, signal);
      belongsTo = null;
      lab.set({ type: "uploaded", key: wanted }, { data: made });
      showProgress();
    } catch (error) {
      giveUp();
      if (signal.aborted) return;
      showProgress();
      lab.alert(error.refusal ?? "The upload did not reach the server. Nothing was changed. Try again.");
    } finally {
      window.removeEventListener("pagehide", giveUp);
    }
  }

  // Each part is sized to take about a second, so that on a slow line progress moves and the server sees no stall.
  async function sendParts(file, most, headers, signal) {
    for (let offset = 0, size = 2 ** 18; ; ) {
      const body = file.slice(offset, offset + Math.min(size, most));
      const started = performance.now();
      const { upload } = await ask("PUT", { headers: { ...headers, "X-Offset": offset }, body, signal });
      if (upload) return upload;
      if (!body.size) throw new Error("The server lacks a part.");
      offset += body.size;
      size = Math.max(2 ** 14, Math.round(body.size * Math.min(4, 1000 / (performance.now() - started))));
      showProgress(file.name, offset / file.size);
    }
  }

  async function ask(method, options) {
    const response = await fetch(`${lab.base()}uploads`, { method, ...options });
    if (response.ok) return response.json();
    const plain = response.headers.get("Content-Type")?.startsWith("text/plain");
    throw Object.assign(new Error(response.statusText), { refusal: plain ? await response.text() : null });
  }

  function showProgress(name, done) {
    const bar = { namespace: "dash_html_components", type: "Progress", props: { value: String(done), max: 1, "aria-label": "Upload progress" } };
    lab.set("upload-progress", { children: name ? [`Uploading ${name}… ${Math.floor(100 * done)}%`, bar] : [] });
  }

  callbacks.cancelUpload = () => {
    belongsTo = null;
    sending.abort();
    showProgress();
  };
  callbacks.chooseFile = () => {
    purpose = window.dash_clientside.callback_context.triggered_id.key;
    picker.click();
  };
  picker.addEventListener("cancel", () => (purpose = "open"));
  picker.addEventListener("change", () => {
    if (picker.files.length) take(picker.files[0], purpose);
    purpose = "open";
    picker.value = "";
  });

  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    const files = event.dataTransfer.files;
    if (files.length === 1) take(files[0]);
    else lab.alert("Drop one file at a time.");
  });
  document.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain");
    if (event.target.closest?.("input, textarea") || !text.trim()) return;
    if (!/[\r\n]/.test(text.trim())) return lab.alert("That is a single row. Copy the column names and the rows below them, and paste again.");
    take(new File([text], "Pasted cells"));
  });

  addEventListener("painted", () => {
    if (belongsTo && lab.drawn.analysis?.upload !== belongsTo) callbacks.cancelUpload();
    if (waitingRecipe && lab.drawn.analysis) {
      upload(waitingRecipe, "recipe");
      waitingRecipe = null;
    }
  });

  callbacks.download = (address) => Object.assign(document.createElement("a"), { href: lab.base() + address, download: "" }).click();
  callbacks.copy = async () => {
    const link = window.dash_clientside.callback_context.triggered_id.key;
    try {
      await navigator.clipboard.writeText(link);
      notice("Copied the link.");
      setTimeout(() => notice(""), 1500);
    } catch {
      window.prompt("Copy this link:", link); // browsers keep the clipboard from plain-HTTP pages
    }
  };
})((window.OutlierLab ??= {}), ((window.dash_clientside ??= {}).outlierlab ??= {}));
