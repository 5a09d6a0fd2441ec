package gocode

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/goname"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

const (
	// tallest is the number of lines past which a function is cut, where it can be.
	tallest = 50
	// mostResults is the number past which a function returns a struct.
	mostResults = 3
)

// section is a function that makes some units of one file. It takes what it needs of other sections and returns what they need,
// so that no value can be used before it is made.
type section struct {
	name, source string
	units        []*unit
	inputs       []value
	results      []*symbol
	// bundle holds the results, if they are many.
	bundle value
	// spelling has how the function calls each symbol that it does not make.
	spelling map[string]string
}

// value is a parameter, and the variable of the same name that is passed for it.
type value struct{ name, typeName string }

func (u *unit) height() (total int) {
	for _, s := range u.statements {
		total += height(s.code) + 1
	}
	return total
}

// sections cuts the runs into functions, by preference where a comment starts something new.
func (table *symbolTable) sections(runs [][]*unit) (sections []*section) {
	inFile := map[string]int{}
	for _, run := range runs {
		total := math.MaxInt / 2
		for _, u := range run {
			if len(u.statements) == 0 {
				continue
			}
			if total+u.height() > tallest || u.comment != "" && total > tallest/2 {
				sections = append(sections, &section{source: u.block.File, spelling: map[string]string{}})
				inFile[u.block.File]++
				total = 0
			}
			last := sections[len(sections)-1]
			last.units = append(last.units, u)
			total += u.height()
		}
	}
	table.connect(sections, inFile)
	return sections
}

// subject names a section for its file, or if that has several for all that the section makes.
func (s *section) subject(part, parts int) string {
	file := goname.Exported(stemOf(s.source))
	if parts == 1 {
		return file
	}
	var kinds, labels, words []string
	for _, u := range s.units {
		kinds = append(kinds, u.block.Type)
		if len(u.block.Labels) == 2 || u.block.Type == grammar.Module {
			labels = append(labels, goname.Exported(idOf(u.block)))
			words = append(words, goname.Exported(u.word))
		}
	}
	kinds = sorted.Set(kinds)
	if name := commonName(slices.Compact(labels), words); name != "" {
		return name
	}
	hasPlural := slices.Contains([]string{grammar.Variable, grammar.Output, grammar.Locals, grammar.Provider}, kinds[0])
	if len(kinds) > 1 || !hasPlural {
		return file + "Part" + strconv.Itoa(part)
	}
	plural := goname.Exported(strings.TrimSuffix(kinds[0], "s") + "s")
	return strings.TrimSuffix(file, plural) + plural
}

// commonName is for one or two things, or for any number that share their label. It takes their labels and their words.
func commonName(labels, words []string) string {
	switch {
	case len(labels) == 1 && len(words) > 1 && strings.HasPrefix(strings.ToLower(words[0]), strings.ToLower(labels[0])):
		return labels[0]
	case len(words) <= 2:
		return strings.Join(words, "And")
	}
	return ""
}

// usedIn lists the symbols in some code, each once.
func (table *symbolTable) usedIn(code string) (symbols []*symbol) {
	seen := map[string]bool{}
	for _, u := range uses(code) {
		if s := table.byName[u.selected]; u.name == shared && s != nil && !seen[s.name] {
			seen[s.name] = true
			symbols = append(symbols, s)
		}
	}
	return symbols
}

// connect gives the sections their names, their results and their inputs.
func (table *symbolTable) connect(sections []*section, inFile map[string]int) {
	home := map[*unit]*section{}
	needs := map[*section][]*symbol{}
	for _, s := range sections {
		for _, u := range s.units {
			home[u] = s
			for _, statement := range u.statements {
				for name := range identifiers(statement.code) {
					table.names.taken[name] = true // a loop's parameter must not hide a bundle
				}
				for _, used := range table.usedIn(statement.code) {
					used.isUsed = true
					if home[used.unit] != s {
						used.isShared = true
						needs[s] = append(needs[s], used)
					}
				}
			}
		}
	}
	parts := map[string]int{}
	for _, s := range sections {
		parts[s.source]++
		s.name = table.names.claim("add" + s.subject(parts[s.source], inFile[s.source]))
		for _, u := range s.units {
			s.results = append(s.results, slices.DeleteFunc(slices.Clone(u.symbols), func(made *symbol) bool { return !made.isShared })...)
		}
		if word := unexported(strings.TrimPrefix(s.name, "add")); len(s.results) > mostResults {
			s.bundle = value{name: table.names.claim(word, word+"Values"), typeName: table.names.claimType(word + "Result")}
		}
		for _, need := range needs[s] {
			s.take(need, home[need.unit].bundle)
		}
	}
}

// take makes a symbol an input, by itself or in the bundle of the section that makes it.
func (s *section) take(need *symbol, bundle value) {
	input := value{name: need.name, typeName: need.typ.String()}
	if bundle.name != "" {
		input = bundle
		s.spelling[need.name] = bundle.name + "." + need.name
	}
	if !slices.Contains(s.inputs, input) {
		s.inputs = append(s.inputs, input)
	}
}

// writeTo adds the function to a file, and returns the statement that runs it.
func (s *section) writeTo(f *source) string {
	arguments := []string{receiver}
	parameters := []string{receiver + " *tf.Stack"}
	for _, input := range s.inputs {
		arguments = append(arguments, input.name)
		parameters = append(parameters, input.name+" "+input.typeName)
	}
	run := call(s.name, arguments...)
	signature := "func " + call(s.name, parameters...)
	body := s.body()
	if len(s.results) > 0 {
		names, types, returned := s.outputs(f)
		results := "(" + strings.Join(types, ", ") + ")"
		if len(types) > 1 && len(lastLine(signature))+len(results) > widest+widest/3 {
			results = "(" + lines(types) + ")"
		}
		run = names + " := " + run
		signature += " " + results
		body += "\nreturn " + returned + "\n"
	}
	f.functions = append(f.functions, signature+" {\n"+body+"}\n")
	for _, u := range s.units {
		f.types = append(f.types, u.structs...)
		f.functions = append(f.functions, u.helpers...)
	}
	return run
}

// outputs returns what the caller calls the results, their types, and the code that gives them. It adds a bundle's type to the file.
func (s *section) outputs(f *source) (assigned string, types []string, returned string) {
	var names, fields, members []string
	for _, result := range s.results {
		names = append(names, result.name)
		types = append(types, result.typ.String())
		fields = append(fields, result.name+" "+result.typ.String())
		members = append(members, result.name+": "+result.name)
	}
	if s.bundle.name == "" {
		return strings.Join(names, ", "), types, strings.Join(names, ", ")
	}
	comment := "// " + s.bundle.typeName + " is what " + s.name + " makes for other functions.\n"
	f.types = append(f.types, comment+"type "+s.bundle.typeName+" struct {\n"+strings.Join(fields, "\n")+"\n}\n")
	return s.bundle.name, []string{s.bundle.typeName}, composite(s.bundle.typeName, members)
}

func (s *section) body() string {
	var body strings.Builder
	wasTall := false
	for i, u := range s.units {
		isTall := u.comment != "" || u.height() > 2
		if i > 0 && (isTall || wasTall) {
			body.WriteString("\n")
		}
		body.WriteString(u.comment)
		for _, statement := range u.statements {
			if statement.result != nil && statement.result.isUsed {
				body.WriteString(statement.result.name + " := ")
			}
			body.WriteString(spelt(statement.code, s.spelling) + "\n")
		}
		wasTall = isTall
	}
	return body.String()
}

// spelt writes each symbol in some code as a function has it: by its name, unless that has another spelling.
func spelt(code string, spelling map[string]string) string {
	var b strings.Builder
	written := 0
	for _, u := range uses(code) {
		if u.name == shared && u.selected != "" {
			b.WriteString(code[written:u.offset] + cmp.Or(spelling[u.selected], u.selected))
			written = u.offset + len(shared) + len(".") + len(u.selected)
		}
	}
	return b.String() + code[written:]
}
