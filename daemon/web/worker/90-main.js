// A worker does one job. Its reply is `{ value }`, or `{ error }` when the browser let it down.

addEventListener("message", async (/** @type {MessageEvent<InspectJob | ReplayJob>} */ { data }) => {
  try {
    postMessage({ value: await (data.job === "inspect" ? inspect(data) : replay(data)) });
  } catch (error) {
    postMessage({ error: String(error) });
  }
});
