import { defineEdgeHandlers } from "../../context.ts";
import { accountHandlers } from "./accounts.ts";
import { memberHandlers } from "./members.ts";
import { oidcHandlers } from "./oidc.ts";
import { passwordHandlers } from "./passwords.ts";
import { serviceAccountHandlers } from "./service.ts";
import { tokenHandlers } from "./tokens.ts";
import { workspaceHandlers } from "./workspaces.ts";

export const teamHandlers = defineEdgeHandlers({
  ...workspaceHandlers,
  ...accountHandlers,
  ...passwordHandlers,
  ...oidcHandlers,
  ...memberHandlers,
  ...tokenHandlers,
  ...serviceAccountHandlers,
  async "openapi.get"({ publicUrl }) {
    const { openApiDocument } = await import("../../openapi/document.ts");
    return { ...openApiDocument, servers: [{ url: publicUrl }] };
  },
});
