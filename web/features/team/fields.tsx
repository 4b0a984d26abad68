import { teamLimits } from "../../../shared/api/team/limits.ts";
import { Field, Input } from "../../ui/index.ts";

export function NewPasswordField({ label = "Password", name = "password" }) {
  const { passwordMinChars: min, passwordMaxChars: max } = teamLimits;
  return (
    <Field label={label} hint={`At least ${min} characters.`}>
      <Input name={name} type="password" autoComplete="new-password" required minLength={min} maxLength={max} />
    </Field>
  );
}

export function PasswordField({ label = "Password", name = "password" }) {
  return (
    <Field label={label}>
      <Input name={name} type="password" autoComplete="current-password" required />
    </Field>
  );
}

interface NameFieldProps {
  label: string;
  name?: string;
  autoComplete?: string;
  defaultValue?: string;
  placeholder?: string;
  disabled?: boolean;
}

export function NameField({ label, name = "name", autoComplete = "off", ...props }: NameFieldProps) {
  return (
    <Field label={label}>
      <Input name={name} autoComplete={autoComplete} required maxLength={teamLimits.nameChars} {...props} />
    </Field>
  );
}
