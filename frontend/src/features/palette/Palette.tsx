import { Search, SearchX, X } from "lucide-react";
import { type KeyboardEvent, useId, useState } from "react";
import { setPaletteOpen } from "../../state/screens";
import { IconButton } from "../../ui/Button";
import { Modal } from "../../ui/Dialog";
import { isComposing } from "../../ui/keys";
import { EmptyState } from "../../ui/Notice";
import { Option } from "../../ui/Option";
import { runCommand } from "./commands";
import { useEntries } from "./entries";
import { Keys } from "./Keys";

const closePalette = () => setPaletteOpen(false);

export function Palette() {
  const id = useId();
  const [query, setQuery] = useState("");
  const [activeIndex, setActiveIndex] = useState(0);
  const entries = useEntries(query);
  const active = entries[activeIndex];

  function handleKeyDown(event: KeyboardEvent) {
    if (isComposing(event) || !active) return;
    const step = { ArrowDown: 1, ArrowUp: entries.length - 1, Enter: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    if (event.key === "Enter") runCommand(active);
    else setActiveIndex((activeIndex + step) % entries.length);
  }

  return (
    <Modal className="dialog dialog-md palette" aria-label="Command palette" closedby="any" onClose={closePalette}>
      <div className="palette-search row">
        <Search />
        <input
          role="combobox"
          aria-label="Search commands and conversations"
          aria-expanded={entries.length > 0}
          aria-controls={id}
          aria-activedescendant={active && `${id}-${activeIndex}`}
          placeholder="Search commands and chats"
          spellCheck={false}
          value={query}
          onKeyDown={handleKeyDown}
          onChange={(event) => {
            setQuery(event.target.value);
            setActiveIndex(0);
          }}
        />
        <IconButton icon={X} label="Close the palette" onClick={closePalette} />
      </div>
      <div id={id} role="listbox" aria-label="Results" className="palette-results" hidden={entries.length === 0}>
        {entries.map((entry, index) => (
          <Option
            key={index}
            id={`${id}-${index}`}
            active={index === activeIndex}
            onHover={() => setActiveIndex(index)}
            onChoose={() => runCommand(entry)}
          >
            <entry.icon />
            <span className="truncate grow">{entry.label}</span>
            {entry.keys ? <Keys keys={entry.keys} /> : <span className="field-note">{entry.kind}</span>}
          </Option>
        ))}
      </div>
      {entries.length === 0 && <EmptyState icon={SearchX} title="Nothing matches" />}
    </Modal>
  );
}
