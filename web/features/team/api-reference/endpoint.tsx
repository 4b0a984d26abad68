import { type ReactNode, useState } from "react";
import { Badge, joinMetadata, type Tone } from "../../../ui/index.ts";
import { type Endpoint, findObjectSchemas, formatSchemaType, type JsonSchemaNode } from "./openapi.ts";

const methodTones: Record<string, Tone> = { GET: "accent", POST: "success", DELETE: "danger" };

function Property({ name, schema, annotation }: { name: string; schema: JsonSchemaNode; annotation?: string | false }) {
  const annotations = [
    formatSchemaType(schema),
    annotation,
    "default" in schema && `default ${JSON.stringify(schema.default)}`,
  ];
  return (
    <li className="wrap-anywhere">
      <code className="font-medium">{name}</code> <span className="text-muted">{joinMetadata(annotations)}</span>
      {schema.description && <p>{schema.description}</p>}
      {findObjectSchemas(schema).length > 0 && (
        <details>
          <summary className="w-fit cursor-pointer py-1 text-muted">Fields of {name}</summary>
          <SchemaProperties schema={schema} />
        </details>
      )}
    </li>
  );
}

const PropertyList = ({ children }: { children: ReactNode }) => (
  <ul className="my-1.5 grid gap-1.5 border-s ps-3">{children}</ul>
);

function SchemaProperties({ schema }: { schema: JsonSchemaNode }) {
  return findObjectSchemas(schema).map(({ properties = {}, required = [] }) => (
    <PropertyList key={JSON.stringify(properties)}>
      {Object.entries(properties).map(([name, property]) => (
        <Property key={name} name={name} schema={property} annotation={!required.includes(name) && "optional"} />
      ))}
    </PropertyList>
  ));
}

function Payload({ title, content }: { title: string } & Endpoint["requestBody"]) {
  const [mediaType, { schema } = {}] = Object.entries(content ?? {})[0] ?? [];
  return (
    <div>
      <h3 className="font-semibold">
        {title} <span className="font-normal text-muted">{mediaType}</span>
      </h3>
      {schema && <SchemaProperties schema={schema} />}
    </div>
  );
}

function describeAccess({ security, "x-role": role }: Endpoint): string {
  if (security.length === 0) return "Needs no credential.";
  const scopes = security.find((requirement) => requirement.token)?.token;
  const credential = scopes ? `a session, or a token${scopes[0] ? ` with ${scopes[0]}` : ""}` : "a browser session";
  return `Needs ${credential}${role && role !== "viewer" ? `, and the ${role} role` : ""}.`;
}

function EndpointDetails({ endpoint }: { endpoint: Endpoint }) {
  const { description, parameters, requestBody, responses } = endpoint;
  const [status, successResponse] = Object.entries(responses)[0] ?? [];
  const visibleParameters = parameters.filter(({ name }) => name !== "workspace_id");
  return (
    <div className="grid gap-3 border-t px-4 py-3 text-[13px]">
      <p className="wrap-anywhere">
        {describeAccess(endpoint)} {description}
      </p>
      {visibleParameters.length > 0 && (
        <div>
          <h3 className="font-semibold">Parameters</h3>
          <PropertyList>
            {visibleParameters.map(({ name, schema, description, required, in: parameterLocation }) => (
              <Property
                key={name}
                name={name}
                schema={{ description, ...schema }}
                annotation={`${required ? "" : "optional, "}in the ${parameterLocation}`}
              />
            ))}
          </PropertyList>
        </div>
      )}
      {requestBody && <Payload title="Body" content={requestBody.content} />}
      <Payload title={`Answer: ${status}`} content={successResponse?.content} />
    </div>
  );
}

/** Renders the details only while expanded, because rendering every schema at once is expensive. */
export function EndpointRow({ endpoint }: { endpoint: Endpoint }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <li>
      <details onToggle={(event) => setIsOpen(event.currentTarget.open)}>
        <summary className="flex cursor-pointer gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-subtle">
          <span className="w-14 shrink-0">
            <Badge tone={methodTones[endpoint.method] ?? "warning"}>{endpoint.method}</Badge>
          </span>
          <span className="wrap-anywhere min-w-0">
            <code className="font-medium text-[13px]">{endpoint.path}</code>
            <span className="block text-[13px] text-muted">{endpoint.summary}</span>
          </span>
        </summary>
        {isOpen && <EndpointDetails endpoint={endpoint} />}
      </details>
    </li>
  );
}
