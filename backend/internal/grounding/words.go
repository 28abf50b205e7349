package grounding

import (
	"strings"
	"unicode"
)

type wordSet map[string]bool

func newWordSet(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

const (
	createVerbList = `write create make start export schreibe schreib erstelle écris écrivez crée créez escribe crea scrivi escreva crie `
	modifyVerbList = `fix change update edit set correct mark tick switch bump increase decrease raise lower reduce turn enable disable
		toggle cross swap assign uncomment ändere korrigiere modifie corrige cambia actualiza modifica altere `
)

// The word lists cover English, and the imperative in German, French, Spanish, Italian and Portuguese.
var (
	addVerbs = newWordSet(`add append insert prepend put füge ergänze ajoute ajoutez añade agrega aggiungi adicione adiciona acrescente`)
	// replaceVerbs are the verbs that request a change which may remove existing text.
	replaceVerbs = newWordSet(`replace overwrite rewrite reset clear empty wipe truncate ersetze überschreibe remplace remplacez
		reemplaza sobrescribe sostituisci substitua`)
	copyVerbs = newWordSet(`copy duplicate backup clone kopiere copie copiez copia`)
	moveVerbs = newWordSet(
		`move rename archive verschiebe benenne déplace déplacez renomme renommez mueve renombra sposta rinomina mova renomeie`,
	)
	deleteVerbs = newWordSet(`delete remove erase forget drop discard unstage undo revert cancel rid lösche entferne vergiss supprime
		supprimez efface oublie borra elimina olvida cancella rimuovi apague remova`)
	// storageVerbs are the verbs that always request a change of stored data.
	storageVerbs = newWordSet(`save store remember memorize memorise commit stage checkout push merge upload send schedule book
		speichere merke merk enregistre enregistrez sauvegarde retiens guarda recuerda salva ricorda salve lembre`)
	externalVerbs = newWordSet(`send email mail text message call phone notify post publish print upload schedule book order buy pay
		commit stage checkout push merge sende schicke envoie envoyez envía invia envie`)
	// textVerbs request a change only if the message also refers to stored data.
	textVerbs    = newWordSet(createVerbList + modifyVerbList + `record note log jot sort take fill enter apply`)
	createVerbs  = newWordSet(createVerbList + `save new`)
	modifyVerbs  = newWordSet(modifyVerbList + `double halve instead wrong`)
	pluralWords  = newWordSet(`and then also all every each both everywhere typos mistakes errors spelling lines rows items und et y e`)
	storageNouns = newWordSet(`file files folder folders directory directories repo repository branch database db row rows table memory notes
		datei ordner fichier dossier archivo carpeta cartella arquivo pasta`)
	// ownedNouns refer to stored data only after "my", "our" or "the".
	ownedNouns  = newWordSet(`list note calendar document spreadsheet settings config contacts records`)
	determiners = newWordSet(`my our the`)
	readOpeners = newWordSet(`what what's whats which who who's whose whom when when's where where's why how is are was were does did has
		should show list tell read explain find search look check summarize summarise describe compare count calculate compute convert give
		translate print display open fetch get
		wie wer wann wo warum welche welcher welches zeige zeig lies quel quelle quels quelles qui quand où pourquoi combien comment
		qu'est qué cuál cuáles quién cuándo dónde cuánto cuánta cuántos cuántas cómo
		quale quanto quanti chi dove qual quem onde quantos`)
	// courtesyWords may precede the verb of a clause.
	courtesyWords = newWordSet(`please pls plz kindly just now also ok okay yes great thanks hey hi so first finally next can could would will
		you u i i'd need want like to let's go ahead help me actually bitte dann por favor per favore`)
	clauseSeparators = newWordSet(`and then but und et puis y luego e poi`)
	metadataWords    = newWordSet(`size big bigger large larger bytes modified created permissions newer older where folder directory`)
	questionWords    = newWordSet(`what what's whats which who who's how why when explain translate define name give tell describe`)
	personalWords    = newWordSet(`i i've my mine we our this these here there files folders weather news latest current currently today now`)
	aggregateWords   = newWordSet(`total totals sum average mean count many most least fewest highest lowest largest smallest biggest
		cheapest maximum minimum altogether calculate summe insgesamt durchschnitt somme moyenne suma promedio totale media soma`)
	arithmeticWords = newWordSet(`difference percent percentage per each owe owes double half twice plus minus
		multiplied divided long old left remaining more less ratio compute`)
	fileWords   = newWordSet(`file files note notes document list script readme dockerfile makefile datei fichier archivo arquivo`)
	filterWords = newWordSet(`only rows lines items entries those`)
	timeWords   = newWordSet(`time times clock now today tomorrow yesterday date day days weekday week weeks month year ago until since zone
		timezone timestamp uhr uhrzeit zeit spät heute datum heure aujourd'hui hora horas hoy fecha ora oggi hoje data`)
	pollingWords = newWordSet(`poll polling until repeatedly monitor wait watch times twice`)
)

func splitWords(text string) []string {
	text = strings.ToLower(strings.ReplaceAll(text, "’", "'"))
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' })
}

func (s wordSet) containsAny(words []string) bool {
	for _, word := range words {
		if s[word] {
			return true
		}
	}
	return false
}
