// Defines the globals of a script and returns the function that formats a value as output.
(host) => {
  const toJsonValue = (_key, value) => {
    if (typeof value === "bigint") return String(value);
    if (typeof value === "number" && !Number.isFinite(value)) return String(value);
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    return value;
  };

  const formatValue = (value) => {
    if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date (NaN)" : value.toISOString();
    if (typeof value !== "object" || value instanceof Error || value instanceof RegExp) return String(value);
    return JSON.stringify(value, toJsonValue);
  };

  const log = (...values) => host.writeLine(values.map(formatValue).join(" "));

  const rejectIo = () => {
    throw new Error("scripts have no modules, files or network; get data with another tool, then use readResult()");
  };

  const groupBy = (items, getKey) => {
    const groups = Object.create(null);
    for (const [index, item] of [...items].entries()) {
      const key = getKey(item, index);
      groups[key] = groups[key] ?? [];
      groups[key].push(item);
    }
    return groups;
  };

  const parseTable = (text, sheetName) => {
    if (typeof text !== "string") throw new TypeError("parseTable needs text, such as readResult()");
    if (/^\s*\[\s*\{/.test(text.slice(0, 100))) return JSON.parse(text);
    return host.parseTable(text, typeof sheetName === "string" ? sheetName : "");
  };

  const readResult = (id = 0) => {
    // A model often passes the name of the file that it has just read.
    if (!Number.isInteger(Number(id))) return host.readAttachment(String(id));
    return host.readResult(Number(id));
  };

  Object.assign(globalThis, {
    console: { log, info: log, warn: log, error: log, debug: log, table: log },
    print: log,
    readResult,
    readAttachment: (name = "") => host.readAttachment(String(name)),
    parseTable,
    queryTables: (query) => host.queryTables(String(query)),
    require: rejectIo,
    fetch: rejectIo,
  });
  if (!Object.groupBy) Object.defineProperty(Object, "groupBy", { value: groupBy, writable: true, configurable: true });
  return formatValue;
};
