// Builds the verifier inside #verifier: for a published page, for /verify, or offline.

class Verifier {
  view = new ReportView();
  /** @type {PickedFile[]} */
  unshared = [];
  /** @type {((signal: AbortSignal) => Promise<Omit<Evidence, "unshared">>) | null} Set once there is something to verify. */
  collect = null;
  current = new AbortController();
  unsharedPanel = this.buildUnsharedPanel();

  /** @param {HTMLElement} root */
  constructor(root) {
    const { base, publicId } = root.dataset;
    const controls = base !== undefined && publicId ? this.pageControls(base, publicId) : this.bundleControls(base);
    root.replaceChildren(...controls, this.unsharedPanel, this.view.summary, this.view.details);
    this.view.clear();
  }

  /**
   * @param {string} base
   * @param {string} publicId
   */
  pageControls(base, publicId) {
    const start = button("verify", "primary", () => {
      this.collect = (signal) => fetchPublication(base, publicId, signal);
      this.run();
    });
    const note = element("span", { class: "aside" }, `${say("privacy")} ${say("trustsSite")}`);
    return [element("p", { class: "controls" }, start, note)];
  }

  /** @param {string | undefined} base Absent offline. */
  bundleControls(base) {
    /** @type {PickedFile | undefined} */
    let trust;
    const trustNote = element("span", { class: "aside" });
    const forgetTrust = button("forget", "quiet", () => setTrust(undefined));
    const setTrust = (/** @type {PickedFile | undefined} */ file) => {
      trust = file;
      forgetTrust.hidden = !file;
      const fallback = base === undefined ? "trustsNobody" : "trustsSite";
      trustNote.textContent = file ? say("trustsFile", { name: file.path }) : say(fallback);
      this.run();
    };
    setTrust(undefined);

    const chosen = element("p", { class: "aside" });
    const setBundle = (/** @type {PickedFile[] | Promise<PickedFile[]>} */ picked) => {
      this.collect = async (signal) => {
        const files = await picked;
        signal.throwIfAborted();
        chosen.textContent = say("chosen", { name: namesOf(files) });
        const isZip = files.length === 1 && !files[0].path.includes("/");
        const keys = trust?.content ?? (base === undefined ? null : await fetchKeys(base, signal));
        return { bundle: isZip ? files[0].content : files, trust: keys, site: null };
      };
      this.run();
    };
    const pickers = [picker("pickZip", {}, setBundle), picker("pickFolder", { webkitdirectory: "" }, setBundle)];
    const zone = element(
      "div",
      { class: "dropzone" },
      element("p", {}, say("drop")),
      element("p", { class: "controls" }, ...pickers),
      chosen,
    );
    acceptDrops(zone, setBundle);
    const pickTrust = picker("pickTrust", {}, ([file]) => setTrust(file));
    return [zone, element("p", { class: "controls" }, pickTrust, trustNote, forgetTrust)];
  }

  buildUnsharedPanel() {
    const chosen = element("span", { class: "aside" });
    const forget = button("forget", "quiet", () => set([]));
    forget.hidden = true;
    const set = (/** @type {PickedFile[]} */ files) => {
      this.unshared = files;
      forget.hidden = files.length === 0;
      chosen.textContent = forget.hidden ? "" : say("chosen", { name: namesOf(files) });
      this.run();
    };
    const add = (/** @type {PickedFile[]} */ files) => set([...this.unshared, ...files]);
    const pickers = [
      picker("pickUnshared", { multiple: "" }, add),
      picker("pickUnsharedFolder", { webkitdirectory: "" }, add),
    ];
    return element(
      "details",
      { class: "unshared" },
      element("summary", {}, say("unshared")),
      element("p", { class: "aside" }, say("unsharedHelp")),
      element("p", { class: "controls" }, ...pickers, chosen, forget),
    );
  }

  /** Starts over with what the reader has given so far. A run that is under way is dropped. */
  async run() {
    if (!this.collect) return;
    this.current.abort();
    const { signal } = (this.current = new AbortController());
    const tell = (/** @type {string} */ progress) => signal.aborted || this.view.showProgress(progress);
    try {
      tell(say("checking"));
      const report = await verifyEvidence({ ...(await this.collect(signal)), unshared: this.unshared }, tell, signal);
      signal.throwIfAborted();
      this.view.showReport(report);
      if (report.findings.reExecuted.key.startsWith("missing")) this.unsharedPanel.open = true;
    } catch (error) {
      if (!signal.aborted) this.view.showError(error);
    }
  }
}

function mountVerifier() {
  const root = document.getElementById("verifier");
  if (root) new Verifier(root);
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mountVerifier);
else mountVerifier();
