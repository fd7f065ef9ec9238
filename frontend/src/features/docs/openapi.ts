// The parts of an OpenAPI document that the reference shows.

export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  oneOf?: Schema[];
  allOf?: Schema[];
}

interface Body {
  content?: Record<string, { schema: Schema }>;
}

export interface Operation {
  tags: string[];
  summary: string;
  description?: string;
  parameters?: { name: string; in: string; required: boolean; description?: string; schema: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

export interface ApiDocument {
  info: { version: string; description: string };
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export interface Field {
  name: string;
  type: string;
  description?: string;
  fields: Field[];
}

function resolve(document: ApiDocument, schema: Schema): Schema {
  return (schema.$ref && document.components.schemas[schema.$ref.split("/").at(-1) ?? ""]) || schema;
}

function typeOf(document: ApiDocument, written: Schema): string {
  const schema = resolve(document, written);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.oneOf) return [...new Set(schema.oneOf.map((choice) => typeOf(document, choice)))].join(" | ");
  if (schema.items) return `${typeOf(document, schema.items)}[]`;
  return [schema.type ?? "JSON"].flat().join(" | ");
}

export function field(document: ApiDocument, name: string, schema: Schema, description?: string): Field {
  return {
    name,
    type: typeOf(document, schema),
    description: description ?? schema.description,
    fields: fieldsOf(document, schema),
  };
}

/** The fields of an object, of a list's items, or of all of a union's members. Optional ones end in `?`. */
export function fieldsOf(document: ApiDocument, written: Schema): Field[] {
  const { properties = {}, required = [], items, oneOf = [], allOf = [] } = resolve(document, written);
  const own = Object.entries(properties).map(([name, schema]) =>
    field(document, required.includes(name) ? name : `${name}?`, schema),
  );
  const inner = [...(items ? [items] : []), ...oneOf, ...allOf].flatMap((part) => fieldsOf(document, part));
  return [...new Map([...own, ...inner].map((found) => [found.name + found.type, found])).values()];
}
