// Elements, and the ways in which a reader hands over files.

/**
 * Strings become text nodes, so nothing from a bundle is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.map((child) => (typeof child === "string" ? inert(child) : child)));
  return made;
}

/**
 * Shows as escapes the characters that would reorder or hide the words around them.
 * @param {string} text
 */
function inert(text) {
  const unsafe = /(?![\t\n\r])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
  return text.replace(unsafe, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * @param {WordKey} label
 * @param {string} style
 * @param {() => void} act
 */
function button(label, style, act) {
  const made = element("button", { type: "button", class: style }, say(label));
  made.addEventListener("click", act);
  return made;
}

/**
 * A file input that looks like a button.
 * @param {WordKey} label
 * @param {Record<string, string>} attributes
 * @param {(files: PickedFile[]) => void} take
 */
function picker(label, attributes, take) {
  const input = element("input", { type: "file", ...attributes });
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])].map((file) => ({
      path: file.webkitRelativePath || file.name,
      content: file,
    }));
    // Otherwise choosing the same file again would not count as a change.
    input.value = "";
    if (files.length > 0) take(files);
  });
  return element("label", { class: "picker" }, input, say(label));
}

/**
 * Takes a drop anywhere on the page, since a near miss would make the browser leave it.
 * @param {HTMLElement} zone What lights up meanwhile.
 * @param {(files: Promise<PickedFile[]>) => void} take
 */
function acceptDrops(zone, take) {
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const items = [...(event.dataTransfer?.items ?? [])].filter(({ kind }) => kind === "file");
    if (items.length > 0) take(Promise.all(items.map(droppedFiles)).then((lists) => lists.flat()));
  });
}

/**
 * @param {DataTransferItem} item
 * @returns {Promise<PickedFile[]>}
 */
async function droppedFiles(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (entry?.isDirectory) return filesBelow(entry);
  return file ? [{ path: file.name, content: file }] : [];
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<PickedFile[]>}
 */
async function filesBelow(entry) {
  if (entry.isFile) {
    const content = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
    return [{ path: entry.fullPath.slice(1), content }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesBelow))).flat());
  }
}

/**
 * The files and folders as the reader knows them.
 * @param {PickedFile[]} files
 */
function namesOf(files) {
  return [...new Set(files.map(({ path }) => path.split("/")[0]))].join(", ");
}
