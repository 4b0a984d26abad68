import { weekdayNames } from "../../shared/api/reminders/schedule.ts";
import { Checkbox, toggleItem } from "./form.tsx";

interface WeekdayPickerProps {
  label: string;
  days: number[];
  onChange(days: number[]): void;
}

export function WeekdayPicker({ label, days, onChange }: WeekdayPickerProps) {
  const toggleDay = (day: number) => onChange(toggleItem(days, day).sort());
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium text-[13px]">{label}</legend>
      <div className="flex flex-wrap gap-x-4 gap-y-2">
        {weekdayNames.map((name, index) => (
          <Checkbox
            key={name}
            label={name.slice(0, 3)}
            checked={days.includes(index + 1)}
            onChange={() => toggleDay(index + 1)}
          />
        ))}
      </div>
    </fieldset>
  );
}
