import { useState } from "react";
import type { Preferences } from "../../../shared/api/preferences/schemas.ts";
import { useRead, useRefresh, useWrite } from "../../../shared/client/react/index.ts";
import {
  Card,
  Field,
  Form,
  Input,
  listTimezones,
  Page,
  QueryView,
  Section,
  Select,
  SelectOptions,
  Switch,
  toast,
  WeekdayPicker,
} from "../../ui/index.ts";
import { PushDevices } from "./push.tsx";

type PreferenceKeysOfType<Value> = {
  [Key in keyof Preferences]: Preferences[Key] extends Value ? Key : never;
}[keyof Preferences];

export function PreferencesPage() {
  const query = useRead("GET W/discuss/preferences", {}, { live: false });
  return (
    <Page title="Preferences">
      <QueryView query={query}>{(storedPreferences) => <PreferencesForm preferences={storedPreferences} />}</QueryView>
    </Page>
  );
}

function PreferencesForm({ preferences: storedPreferences }: { preferences: Preferences }) {
  // Holds only the edited fields, so that after a conflict the other fields follow the newer revision.
  const [edits, setEdits] = useState<Partial<Preferences>>({});
  const values = { ...storedPreferences, ...edits };
  const voiceAvailability = useRead("GET W/discuss/voice", {}, { live: false }).data;
  const refresh = useRefresh();
  const savePreferences = useWrite("PATCH W/discuss/preferences", {
    async onSuccess() {
      await refresh("GET W/discuss/preferences");
      setEdits({});
      toast("Preferences saved");
    },
  });
  const applyEdit = (changes: Partial<Preferences>) => setEdits({ ...edits, ...changes });
  const getInputProps = (key: PreferenceKeysOfType<string>) => ({
    value: values[key],
    onChange: (event: { target: { value: string } }) => applyEdit({ [key]: event.target.value }),
  });
  const getSwitchProps = (key: PreferenceKeysOfType<boolean>) => ({
    checked: values[key],
    onChange: () => applyEdit({ [key]: !values[key] }),
  });

  return (
    <Form
      className="gap-8"
      submitLabel="Save preferences"
      mutation={savePreferences}
      onSubmit={() => savePreferences.mutate(values)}
    >
      <Section title="Working time" description="Reminders and briefs follow this clock.">
        <Card className="grid gap-4">
          <Switch label="Follow my account's timezone" {...getSwitchProps("timezone_inherited")} />
          <div className="grid grid-cols-2 gap-4 sm:grid-cols-4">
            <Field label="Timezone" className="col-span-2">
              <Select disabled={values.timezone_inherited} {...getInputProps("timezone")}>
                <SelectOptions items={listTimezones(values.timezone)} />
              </Select>
            </Field>
            <Field label="Day starts">
              <Input type="time" required {...getInputProps("workday_start")} />
            </Field>
            <Field label="Day ends">
              <Input type="time" required {...getInputProps("workday_end")} />
            </Field>
          </div>
          <WeekdayPicker label="Workdays" days={values.workweek} onChange={(workweek) => applyEdit({ workweek })} />
        </Card>
      </Section>

      <Section title="Ceremonies" description="Short briefs on your own Tasks, posted to Discuss.">
        <Card className="grid gap-4">
          <Switch label="Start of day" hint="What is due, blocked and next" {...getSwitchProps("start_day_enabled")} />
          <Switch
            label="End of day"
            hint="What you finished, and what is still open"
            {...getSwitchProps("end_day_enabled")}
          />
          <Switch
            label="End of week"
            hint="The week's work, and what carries over"
            {...getSwitchProps("end_week_enabled")}
          />
        </Card>
      </Section>

      <Section title="Notifications">
        <Card className="grid gap-4">
          <Switch
            label="Push notifications"
            hint="For reminders, Inbox entries and specialists' questions"
            {...getSwitchProps("push_enabled")}
          />
          {values.push_enabled && <PushDevices />}
        </Card>
      </Section>

      <Section title="Wording">
        <Card>
          <Field label="Personality" hint="Changes how a connected model words things, never the facts.">
            <Select {...getInputProps("personality")}>
              <option value="professional">Professional</option>
              <option value="concise">Concise</option>
              <option value="friendly">Friendly</option>
              <option value="grumpy">Grumpy</option>
            </Select>
          </Field>
        </Card>
      </Section>

      <Section
        title="Voice"
        description="Dictation uses your browser's speech service, which may send audio to its maker."
      >
        <Card className="grid gap-4 sm:grid-cols-2">
          <Field
            label="Voice input"
            className="sm:col-span-2"
            hint={
              voiceAvailability?.live_available === false &&
              "Live voice needs a provider, which this server's operator has not set up."
            }
          >
            <Select {...getInputProps("voice_mode")}>
              <option value="off">Off</option>
              <option value="dictation">Browser dictation</option>
              <option value="live">Browser dictation + Live voice</option>
            </Select>
          </Field>
          {values.voice_mode === "live" && (
            <>
              <Field label="Spoken responses">
                <Select {...getInputProps("spoken_response_mode")}>
                  <option value="full">Full answers</option>
                  <option value="confirmations">Confirmations only</option>
                  <option value="off">Off</option>
                </Select>
              </Field>
              <Field label="Before a change">
                <Select {...getInputProps("confirmation_level")}>
                  <option value="standard">Go ahead when it is clear</option>
                  <option value="confirm_more">Repeat it back first</option>
                </Select>
              </Field>
            </>
          )}
        </Card>
      </Section>
    </Form>
  );
}
