// `node types.js SCHEMA`: prints the TypeScript types of the schema's definitions.

import { readFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

/** @import { JSONSchema } from "json-schema-to-typescript" */

// Rust's `Vec<Pod>` is `Array_of_Pod` in the schema's names.
const text = readFileSync(process.argv[2] ?? 0, "utf8").replace(/Array_of_(\w+)/g, "$1List");
/** @type {Record<string, JSONSchema>} */
const definitions = JSON.parse(text, (_, value) => (value?.$ref ? reference(value) : value)).$defs;

/**
 * A reference with other keywords beside it would become a numbered copy of its type, and lose a variant's tag.
 * @param {JSONSchema} schema
 */
function reference({ $ref, description, properties, required }) {
  const tag = properties ? [{ type: "object", properties, required }] : [];
  return { description, allOf: [...tag, { $ref }] };
}

// Each output is a value or an error. A set's loop also visits what is added during it.
const outputs = new Set(Object.keys(definitions).filter((name) => /Or(Refusal|CallError)$/.test(name)));
for (const name of outputs) {
  for (const [, used = ""] of JSON.stringify(definitions[name]).matchAll(/#\/\$defs\/(\w+)/g)) {
    outputs.add(used);
  }
}

for (const [name, definition] of Object.entries(definitions)) {
  if (outputs.has(name)) Object.values(definition.properties ?? {}).forEach(dropNull);
  describeVariants(definition);
}

/**
 * The schema allows null for each optional member, but the module always leaves it out.
 * @param {JSONSchema} member
 */
function dropNull(member) {
  if (Array.isArray(member.type)) member.type = member.type.filter((type) => type !== "null");
  if (member.anyOf) member.anyOf = member.anyOf.filter(({ type }) => type !== "null");
}

/**
 * TypeScript has no place for a comment on a string in a union, so the union's own lists them.
 * @param {JSONSchema} union
 */
function describeVariants(union) {
  const lines = (union.oneOf ?? []).flatMap((variant) => {
    const { properties = {} } = variant.allOf?.[0] ?? variant;
    const name = variant.const ?? properties.step?.const ?? properties.kind?.const ?? Object.keys(properties)[0];
    return variant.description ? [`- \`${name}\`: ${variant.description}`] : [];
  });
  if (lines.length > 0) union.description += `\n\n${lines.join("\n")}`;
}

const types = await compile({ $defs: definitions }, "Definitions", {
  additionalProperties: false,
  bannerComment: "// Generated from the Rust types by wasm/build.sh.",
  style: { printWidth: 120, bracketSpacing: true },
  unreachableDefinitions: true,
});

// The generator also declares the schema's root, and says of each type that the root refers to it.
process.stdout.write(
  types
    .replace(/^export interface Definitions \{[^}]*\}\n/m, "")
    .replace(/^( \*\n)? \* This interface was referenced by .*\n.*\n/gm, "")
    .replace(/^\/\*\*\n \*\/\n/gm, "")
    .replace(/\/\*\*\n +\* (.*)\n +\*\//g, "/** $1 */")
    .replace(/(?<=[;}]\n)(?=\/\*\*|export)/g, "\n"),
);
