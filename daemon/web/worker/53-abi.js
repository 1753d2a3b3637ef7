// The shapes of a plugin's replies. See docs/abi.md.

const ABI_VERSION = 1;

const aName = matching(/^[a-z0-9][a-z0-9._-]{0,63}$/);
const aVersion = matching(/^[a-z0-9][a-z0-9.+-]{0,63}$/);

const aManifest = onlyFields({
  abi: oneOf(ABI_VERSION),
  name: aName,
  version: aVersion,
  producers: listOf(
    onlyFields({
      id: matching(/^[a-z0-9][a-z0-9_]{0,63}$/),
      description: aString,
      requestSchema: withFields({ type: oneOf("object") }),
      resultSchema: nullable(anyJson),
      packageAt: nullable(aString),
      declaredOnly: optional(aBoolean),
    }),
  ),
});

const anExample = onlyFields({
  name: aString,
  producer: aString,
  request: anyJson,
  answer: nullable(anyJson),
  result: nullable(anyJson),
  refused: nullable(aString),
  at: nullable(aString),
});

const aLoadedReply = onlyFields({
  loaded: onlyFields({
    name: aName,
    version: aVersion,
    aliases: optional(listOf(aName)),
    dependencies: optional(listOf(aString)),
    title: optional(aString),
    description: optional(aString),
    signatures: optional(aList),
    examples: optional(listOf(anExample)),
  }),
});

const anAnsweredReply = onlyFields({ answered: onlyFields({ result: anyJson, answer: anyJson, view: anyJson }) });

const aMark = nullable(oneOf("yes", "no", "unknown", "conflict"));
const viewItems = listOf(
  onlyFields({
    text: aString,
    mark: aMark,
    note: nullable(aString),
    details: optional(listOf(onlyFields({ text: aString, mark: aMark }))),
  }),
);

/** @type {Record<string, Record<string, Shape<unknown>>>} */
const BLOCK_FIELDS = {
  verdict: { text: aString, mark: aMark },
  text: { text: aString },
  notice: { code: aString, text: aString },
  facts: { items: viewItems },
  table: { title: aString, columns: listOf(aString), rows: listOf(listOf(aString)) },
  steps: { title: aString, items: viewItems },
  checklist: { title: aString, items: viewItems },
  timeline: { title: aString, items: viewItems },
  diff: {
    title: aString,
    changes: listOf(onlyFields({ label: aString, before: nullable(aString), after: nullable(aString) })),
  },
  source: { citation: aString, text: aString, verbatim: optional(aBoolean), url: nullable(matching(/^https?:\/\//)) },
};

const aView = onlyFields({ language: nullable(aString), blocks: listOf(aBlock) });

/** @type {Shape<unknown>} */
function aBlock(value, path) {
  const block = anObject(value, path);
  const type = oneOf(...Object.keys(BLOCK_FIELDS))(block.type, `${path}.type`);
  onlyFields({ type: aString, ...BLOCK_FIELDS[type] })(block, path);
  if (type === "table") {
    const width = aList(block.columns, path).length;
    const isFull = listOf(aList)(block.rows, path).every((row) => row.length === width);
    demand(isFull, "every row of a table must have one cell for each column");
  }
  return block;
}
