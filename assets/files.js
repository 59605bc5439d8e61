// Files in and out. An upload streams straight to the server, so the browser never holds the table.
((lab) => {
  const picker = Object.assign(document.createElement("input"), { type: "file", id: "file", hidden: true });
  picker.setAttribute("aria-label", "Choose a file");
  document.body.append(picker);
  let purpose = "open";
  let sending = null;
  let waitingRecipe = null; // dropped before there was a table to apply it to

  async function isRecipe(file) {
    return /^\s*\{\s*"format":\s*\d+,\s*"recipe":/.test(await file.slice(0, 100).text().catch(() => ""));
  }

  async function take(file, wanted = "open") {
    if (wanted === "open" && (await isRecipe(file))) {
      if (lab.session.analysis) return upload(file, "use_recipe");
      waitingRecipe = file;
      return lab.notice("That is a saved recipe. Now drop the table to apply it to.");
    }
    upload(file, wanted === "open" ? "open_upload" : wanted);
  }

  function upload(file, action) {
    const limits = document.getElementById("app").dataset;
    if (file.size > Number(limits.mostBytes)) return lab.alert(limits.tooLarge);
    sending?.abort();
    lab.alert("");
    const request = (sending = new XMLHttpRequest());
    request.open("PUT", `${lab.base()}uploads`);
    request.setRequestHeader("X-File-Name", encodeURIComponent(file.name));
    if (action === "use_recipe" || action === "test_file") {
      request.setRequestHeader("X-Beside", lab.session.analysis.upload);
      if (lab.session.analysis.link) request.setRequestHeader("X-Link", lab.session.analysis.link);
    }
    request.upload.onprogress = ({ loaded, total }) => showProgress(file.name, loaded / (total || 1));
    request.onloadend = () => {
      if (request.status === 200) return lab.send({ do: action, ...JSON.parse(request.response) }, { notice: `Reading ${file.name}…` });
      lab.notice("");
      if (request.cancelled || sending !== request) return;
      const plain = request.status && request.getResponseHeader("Content-Type")?.startsWith("text/plain");
      lab.alert(plain ? request.response : "The upload did not reach the server. Nothing was changed. Try again.");
    };
    showProgress(file.name, 0);
    request.send(file);
  }

  function showProgress(name, done) {
    const element = (type, props) => ({ namespace: "dash_html_components", type, props });
    lab.notice([
      `Uploading ${name}… ${Math.floor(100 * done)}%`,
      element("Progress", { value: String(done), max: 1, "aria-label": "Upload progress" }),
      element("Button", { children: "Cancel", className: "btn btn-plain btn-sm", "data-action": '{"do":"cancel_upload"}' }),
    ]);
  }

  lab.local.cancel_upload = () => Object.assign(sending, { cancelled: true }).abort();
  lab.local.choose_file = (action) => {
    purpose = action.purpose;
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

  lab.listeners.push((reply) => {
    if (reply.download) Object.assign(document.createElement("a"), { href: lab.base() + reply.download, download: "" }).click();
    if (waitingRecipe && reply.session.analysis) {
      upload(waitingRecipe, "use_recipe");
      waitingRecipe = null;
    }
  });
})(window.OutlierLab);
