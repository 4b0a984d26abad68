export const joinClasses = (...classNames: (string | false | null | undefined)[]) =>
  classNames.filter(Boolean).join(" ");

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

export const toneClasses: Record<Tone, string> = {
  neutral: "bg-subtle text-muted",
  accent: "bg-accent-soft text-accent",
  success: "bg-success-soft text-success",
  warning: "bg-warning-soft text-warning",
  danger: "bg-danger-soft text-danger",
};
