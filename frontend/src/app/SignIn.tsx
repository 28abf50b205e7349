import { useState } from "react";
import { type Challenge, parseToken, signIn } from "../api/auth";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { Snippet } from "../ui/Snippet";

const prompts = {
  key: {
    title: "Enter the API key",
    description: "Paste your sign-in link, or the value of STUDIO_API_KEY. It is stored in this browser.",
    label: "API key",
  },
  owner: {
    title: "Only the owner can do this",
    description: "This action can run commands on the studio's machine, or change what is installed there.",
    label: "Owner link",
  },
};

export default function SignIn({ challenge: { required, rejected, resolve } }: { challenge: Challenge }) {
  const [text, setText] = useState("");
  const { title, description, label } = prompts[required];
  // Nothing works without the key, so that prompt cannot be dismissed.
  const onClose = required === "owner" ? () => resolve(false) : undefined;
  return (
    <Dialog size="sm" title={title} description={description} onClose={onClose}>
      {required === "owner" && (
        <div className="stack tight">
          <p>Run this command on that machine, and paste the link that it prints:</p>
          <Snippet label="command">studio token</Snippet>
          <p className="field-note">
            With Docker: <code>docker compose exec backend studio token</code>
          </p>
        </div>
      )}
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn(parseToken(text));
        }}
      >
        <Field label={label} error={rejected ? "The studio did not accept that." : undefined}>
          <input
            data-autofocus
            required
            type="password"
            pattern="[ -~]+"
            title="Only ASCII characters"
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        </Field>
        <Button type="submit" variant="primary">
          Continue
        </Button>
      </form>
    </Dialog>
  );
}
