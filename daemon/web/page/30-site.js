// The only requests that the verifier makes. Each is a GET, and none depends on a file of the reader's.

/**
 * @param {string} base
 * @param {string} publicId
 * @param {AbortSignal} signal
 * @returns {Promise<Omit<Evidence, "unshared">>}
 */
async function fetchPublication(base, publicId, signal) {
  const address = `${base}/a/${encodeURIComponent(publicId)}`;
  const nonce = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
  const [download, trust] = await Promise.all([
    get(`${address}/download`, signal, [200, 410]),
    fetchKeys(base, signal),
  ]);
  // Asked last, so that a revocation during the download does not look like a withheld document.
  const status = await get(`${address}/status?nonce=${nonce}`, signal);
  return {
    bundle: download.status === 410 ? null : download.body,
    trust,
    site: { publicId, nonce, status: new Uint8Array(await status.body.arrayBuffer()) },
  };
}

/**
 * @param {string} base
 * @param {AbortSignal} signal
 */
async function fetchKeys(base, signal) {
  return (await get(`${base}/keys`, signal)).body;
}

/**
 * @param {string} url
 * @param {AbortSignal} signal
 */
async function get(url, signal, accepted = [200]) {
  try {
    const response = await fetch(url, { signal, cache: "no-store" });
    if (!accepted.includes(response.status)) throw new Error(`HTTP ${response.status}`);
    return { status: response.status, body: await response.blob() };
  } catch (error) {
    throw new NotChecked("unreachable", error instanceof Error ? error.message : undefined);
  }
}
