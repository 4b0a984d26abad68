import { Plus, UsersRound } from "lucide-react";
import { useState } from "react";
import { panelTemplateNames, panelTemplates } from "../../../shared/api/panels/templates.ts";
import { useRead } from "../../../shared/client/react/index.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import { useWorkspace } from "../../shell/index.ts";
import { ButtonLink, EmptyState, List, Page, QueryView, Row, Section } from "../../ui/index.ts";
import { formatPanelSummary, PAGE_SIZE, Pager } from "./components.tsx";

export function PanelsPage() {
  const { buildPath, hasRole } = useWorkspace();
  const [offset, setOffset] = useState(0);
  const panels = useRead("GET /api/v1/discussions", { limit: PAGE_SIZE, offset }, { keepPrevious: true });
  const createLink = hasRole("member") && (
    <ButtonLink href={buildPath("/panels/new")} variant="primary" size="sm" icon={Plus}>
      New panel
    </ButtonLink>
  );
  return (
    <Page title="Panels" actions={createLink}>
      <QueryView query={panels}>
        {({ data, total }) =>
          total === 0 ? (
            <EmptyState icon={UsersRound} title="No panels yet">
              A panel is a few models that think over a topic together and give you one outcome.
            </EmptyState>
          ) : (
            <div className="grid grid-cols-1 gap-3">
              <List label="Panels">
                {data.map((panel) => (
                  <Row
                    key={panel.id}
                    title={panel.name}
                    description={formatPanelSummary(panel)}
                    href={buildPath(`/panels/${panel.id}`)}
                  >
                    <span className="text-[13px] text-muted">{formatCount(panel.run_count, "run")}</span>
                  </Row>
                ))}
              </List>
              <Pager offset={offset} total={total} onChange={setOffset} />
            </div>
          )
        }
      </QueryView>
      {hasRole("member") && (
        <Section title="Start from a template">
          <List label="Templates">
            {panelTemplateNames.map((name) => (
              <Row
                key={name}
                title={panelTemplates[name].name}
                description={panelTemplates[name].description}
                href={buildPath(`/panels/new?template=${name}`)}
              />
            ))}
          </List>
        </Section>
      )}
    </Page>
  );
}
