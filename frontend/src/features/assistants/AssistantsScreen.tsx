import "./assistants.css";
import { Bot, Plus, Upload } from "lucide-react";
import { useEffect, useState } from "react";
import { api } from "../../api/client";
import { type Assistant, refreshAssistants, useAssistants } from "../../state/assistants";
import { closeScreen } from "../../state/screens";
import { loadNewChatSettings, saveDefaults, selectAssistant, useDefaults, useSettings } from "../../state/settings";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Dialog } from "../../ui/Dialog";
import { openFilePicker } from "../../ui/files";
import { EmptyState } from "../../ui/Notice";
import { ResourceStatus } from "../../ui/ResourceStatus";
import { AssistantEditor } from "./AssistantEditor";
import { AssistantRow } from "./AssistantRow";
import { type AssistantImport, ImportDialog, readAssistantImport } from "./ImportDialog";

type AssistantDialog =
  | { type: "edit"; assistant?: Assistant }
  | { type: "delete"; name: string }
  | { type: "import"; content: AssistantImport };

async function deleteAssistant(name: string): Promise<void> {
  await api.delete("/assistants/{name}", { params: { path: { name } } });
  if (useSettings.getState().assistant === name) selectAssistant(undefined);
  if (useDefaults.getState().assistant === name) await saveDefaults({ assistant: undefined });
  await refreshAssistants();
}

export default function AssistantsScreen() {
  const { assistants, error } = useAssistants();
  const [dialog, setDialog] = useState<AssistantDialog>();
  const closeDialog = () => setDialog(undefined);
  useEffect(() => {
    refreshAssistants();
    // This loads the defaults, which name the default assistant.
    loadNewChatSettings();
  }, []);

  async function handleImport() {
    const [file] = await openFilePicker({ accept: ".json" });
    if (file) setDialog({ type: "import", content: await readAssistantImport(file) });
  }

  const footer = (
    <>
      <Button icon={Upload} onClick={handleImport}>
        Import a file
      </Button>
      <Button variant="primary" icon={Plus} onClick={() => setDialog({ type: "edit" })}>
        New assistant
      </Button>
    </>
  );
  return (
    <>
      <Dialog
        title="Assistants"
        description="An assistant is a named system prompt with its model, tools and reference files."
        footer={footer}
        onClose={closeScreen}
      >
        <ResourceStatus resource={{ data: assistants, error, reload: refreshAssistants }} />
        {assistants?.length === 0 && <EmptyState icon={Bot} title="No assistants yet" />}
        {assistants && assistants.length > 0 && (
          <ul className="card-list" aria-label="Assistants">
            {assistants.map((assistant) => (
              <AssistantRow
                key={assistant.name}
                assistant={assistant}
                onEdit={() => setDialog({ type: "edit", assistant })}
                onDelete={() => setDialog({ type: "delete", name: assistant.name })}
              />
            ))}
          </ul>
        )}
      </Dialog>
      {dialog?.type === "edit" && <AssistantEditor assistant={dialog.assistant} onClose={closeDialog} />}
      {dialog?.type === "import" && <ImportDialog {...dialog.content} onClose={closeDialog} />}
      {dialog?.type === "delete" && (
        <Confirm
          title={`Delete ${dialog.name}?`}
          action="Delete"
          onConfirm={() => deleteAssistant(dialog.name)}
          onClose={closeDialog}
        >
          Its instructions and reference files are deleted. Its conversations are kept.
        </Confirm>
      )}
    </>
  );
}
