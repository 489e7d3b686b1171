// Translates between cron expressions and the common schedules that a person can pick from a list.

export const DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

const weekdayOf = (text) => (/^[0-7]$/.test(text) ? text % 7 : DAYS.findIndex((day) => day.slice(0, 3).toLowerCase() === text.toLowerCase()));

/** Gives how often it repeats, with its `time`, `weekday` and `day`. Anything uncommon repeats by `cron`. */
export function choiceOf(cron) {
  const choice = { repeat: "cron", time: "09:00", weekday: 1, day: 1, cron };
  if (cron === "0 * * * *") return { ...choice, repeat: "hour" };
  const [, minute, hour, day, weekday] = cron.match(/^(\d\d?) (\d\d?) (\*|\d\d?) \* (\S+)$/) ?? [];
  if (!minute) return choice;
  const timed = { ...choice, time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` };
  if (day !== "*") return weekday === "*" && day <= 28 ? { ...timed, repeat: "month", day: Number(day) } : choice;
  if (weekday === "*") return { ...timed, repeat: "day" };
  if (weekday === "1-5") return { ...timed, repeat: "workday" };
  return weekdayOf(weekday) < 0 ? choice : { ...timed, repeat: "week", weekday: weekdayOf(weekday) };
}

export function cronOf({ repeat, time, weekday, day, cron }) {
  if (repeat === "cron") return cron.trim();
  if (repeat === "hour") return "0 * * * *";
  const [hour, minute] = time.split(":").map(Number);
  return `${minute} ${hour} ${{ day: "* * *", workday: "* * 1-5", week: `* * ${weekday}`, month: `${day} * *` }[repeat]}`;
}

export function scheduleInWords(cron) {
  const { repeat, time, weekday, day } = choiceOf(cron);
  return {
    hour: "Every hour",
    day: `Every day at ${time}`,
    workday: `Monday to Friday at ${time}`,
    week: `Every ${DAYS[weekday]} at ${time}`,
    month: `On day ${day} of each month at ${time}`,
    cron: `By the cron expression ${cron}`,
  }[repeat];
}
