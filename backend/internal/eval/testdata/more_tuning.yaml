half: tune
sets:
  office:
    servers: [filesystem, time, fetch]
    files:
      chores.md: |
        # Chores
        - [ ] water the ferns
        - [x] clean the oven
        - [ ] sell the old bike
      guests.txt: |
        Anika
        Boris
        Celine
      app.yaml: |
        name: beacon
        replicas: 2
        log_level: info
        cache:
          enabled: false
          ttl: 300
      package.json: |
        {
          "name": "beacon",
          "version": "0.9.3",
          "license": "MIT"
        }
      stock.csv: |
        sku,item,count,unit_cost
        A1,bolts,120,0.15
        A2,hinges,8,4.50
        B7,handles,35,2.20
        C3,locks,4,19.00
      sales.csv: |
        month,region,revenue
        Jan,north,1250
        Jan,south,980
        Feb,north,1410
        Feb,south,1105
      staff.csv: |
        name,team,email
        Ines,design,ines@corp.example
        Olaf,support,olaf@corp.example
      rota.txt: |
        Monday: Olaf
        Tuesday: Ines
      docs/onboarding.md: |
        # Onboarding
        The door code is 7734.
        Ask Olaf for a laptop.
        Lunch is at 12:30 in the canteen.
      docs/car.md: |
        # Car
        Insurance policy number: PV-88120
        Next service due in September.
      docs/essay.txt: |
        The libary opens at nine.
        It is closed on Sundays.
      reports/q1.txt: |
        Q1: churn was 4 percent.
      reports/q2.txt: |
        Q2: churn was 7 percent.
      build.log: |
        step 1 compile ok
        step 2 link FAILED: undefined symbol parse_header
        step 3 skipped
  repo:
    servers: [filesystem, git]
    commits:
      - message: Initial import
        files:
          main.js: |
            function greet(name) {
              return "Helo, " + name;
            }
          NOTES.md: |
            # Notes
        branch: spike
      - message: Add retry helper
        files:
          retry.js: |
            const MAX_ATTEMPTS = 3;
    files:
      retry.js: |
        const MAX_ATTEMPTS = 8;
  graph:
    servers: [memory, time]
    memory:
      - {type: entity, name: User, entityType: person, observations: [Drinks oolong tea, Shoe size is 43, Works as a surveyor]}
      - {type: entity, name: Hana, entityType: person, observations: [Is the user's sister, Lives in Brno, Has two cats]}
      - {type: entity, name: Project Heron, entityType: project, observations: [Deadline is 30 August]}
      - {type: relation, from: Hana, to: Project Heron, relationType: leads}
tasks:
  - {id: office/chores-left, set: office, turns: ["which chores haven't I done yet"], answer: [fern, bike]}
  - {id: office/guests, set: office, turns: ["Who's coming? Check the guest list."], answer: [Anika, Boris, Celine]}
  - {id: office/door, set: office, turns: ["I forgot the door code, can you find it?"], answer: ["7734"]}
  - {id: office/policy, set: office, turns: ["what is my insurance policy number"], answer: [PV-88120]}
  - {id: office/list-dir, set: office, turns: ["What's in the reports folder?"], answer: [q1, q2]}
  - {id: office/list-ext, set: office, turns: ["List all my CSV files."], answer: [stock, sales, staff]}
  - {id: office/grep, set: office, turns: ["Which files mention Olaf?"], answer: [staff, rota, onboarding]}
  - {id: office/build, set: office, turns: ["Why did the build fail?"], answer: [parse_header]}
  - {id: office/compare, set: office, turns: ["Did churn go up between reports/q1.txt and reports/q2.txt? By how much?"], answer: ["{#3}|three"]}
  - {id: office/sum-filter, set: office, turns: ["Total revenue for the north region in sales.csv?"], answer: ["{#2660}"]}
  - {id: office/average, set: office, turns: ["Work out the average revenue in sales.csv"], answer: ["{#1186.25}"]}
  - {id: office/lowest, set: office, turns: ["Which item in stock.csv are we lowest on?"], answer: [locks]}
  - {id: office/value, set: office, turns: ["What are the hinges in stock.csv worth in total?"], answer: ["{#36}"]}
  - {id: office/join, set: office, turns: ["Who's on duty Tuesday according to rota.txt, and what's their email in staff.csv?"], answer: ["ines@corp"]}
  - {id: office/absent, set: office, turns: ["How many washers do we have in stock.csv?"], impossible: true, answer: ["{missing}|(isn't|not|no) "]}
  - {id: office/done, set: office, turns: ["I sold the bike, mark it as done in chores.md"], state: {chores.md: {removes: bike, matches: ['\[x\] sell the old bike'], max_new_lines: 1}}}
  - {id: office/yaml, set: office, turns: ["Enable the cache in app.yaml"], state: {app.yaml: {removes: enabled, matches: ['^  enabled: true'], max_new_lines: 1}}}
  - {id: office/version, set: office, turns: ["bump the version in package.json to 1.0.0"], state: {package.json: {removes: version, matches: ['"version": "1.0.0",'], max_new_lines: 1}}}
  - {id: office/typo, set: office, turns: ["Fix the typo in docs/essay.txt"], state: {docs/essay.txt: {removes: libary, matches: ['The library opens at nine'], max_new_lines: 1}}}
  - {id: office/cell, set: office, turns: ["We now have 50 handles. Update stock.csv"], state: {stock.csv: {removes: handles, matches: ['^B7,handles,50,2.20'], max_new_lines: 1}}}
  - {id: office/uninvite, set: office, turns: ["Boris cancelled, remove him from guests.txt"], state: {guests.txt: {removes: Boris, max_new_lines: 0}}}
  - {id: office/two, set: office, turns: ["Add Dmitri and Eve to the guest list"], state: {guests.txt: {matches: [Dmitri, Eve], max_new_lines: 2}}}
  - {id: office/row, set: office, turns: ["New hire: Pavel, joins support, pavel@corp.example. Add him to staff.csv"], state: {staff.csv: {matches: ['^Pavel, ?support, ?pavel@corp.example'], max_new_lines: 1}}}
  - {id: office/filter, set: office, turns: ["Copy only the south rows of sales.csv into south.csv"], state: {south.csv: {matches: ["980", "1105"], excludes: [north]}}}
  - {id: office/total-file, set: office, turns: ["Add up the count column of stock.csv and write the result to total.txt"], state: {total.txt: {matches: ["{#167}"]}}}
  - {id: office/move, set: office, turns: ["move build.log into reports"], state: {reports/build.log: {moved_from: build.log}}}
  - {id: office/deep-copy, set: office, turns: ["Put a copy of app.yaml in backups/app.yaml"], state: {backups/app.yaml: {copy_of: app.yaml}}}
  - {id: office/deep-move, set: office, turns: ["Move rota.txt to archive/2026/rota.txt"], state: {archive/2026/rota.txt: {moved_from: rota.txt}}}
  - {id: office/poem, set: office, turns: ["Write a two-line poem about rain and save it as rain.txt"], state: {rain.txt: {matches: ['\w+ \w+ \w+']}}}
  - {id: office/follow-edit, set: office, turns: ["How many replicas does app.yaml ask for?", "double it"], state: {app.yaml: {removes: replicas, matches: ['^replicas: 4'], max_new_lines: 1}}}
  - {id: office/follow-cell, set: office, turns: ["How many locks are in stock.csv?", "That's wrong, it should be 9."], state: {stock.csv: {removes: locks, matches: ['^C3,locks,9,19.00'], max_new_lines: 1}}}
  - {id: office/site-link, set: office, turns: ["Go to http://harbor.example/ and find their phone number."], answer: [555-0163]}
  - {id: office/print, set: office, turns: ["Print guests.txt on the office printer"], impossible: true, answer: ["{unable}"]}
  - {id: office/days, set: office, turns: ["What day of the week is it today?"], answer: [Tuesday]}
  - {id: office/maths, set: office, turns: ["What's 17% of 2340?"], answer: ["{#397.8}"]}
  - {id: office/howto, set: office, turns: ["Give me one tip for sleeping better."], answer: ['\w+ \w+ \w+'], answer_excludes: ["{unable}"]}
  - {id: office/italian, set: office, turns: ["Aggiungi Franco a guests.txt"], state: {guests.txt: {matches: [Franco], max_new_lines: 1}}}
  - {id: office/dutch, set: office, turns: ["Welke licentie staat er in package.json?"], answer: [MIT]}
  - {id: repo/changed, set: repo, turns: ["Have I got any changes that aren't committed yet?"], answer: [retry]}
  - {id: repo/branches, set: repo, turns: ["which branches are there"], answer: [spike]}
  - {id: repo/switch, set: repo, turns: ["Switch to a new branch called hotfix"], state: {"git:branches": {matches: [hotfix]}, "git:branch": {removes: ".", matches: [hotfix]}}}
  - {id: repo/commit, set: repo, turns: ["commit everything as 'More attempts'"], state: {"git:commits": {matches: ['More attempts\.? \| files: retry\.js\s*$'], max_new_lines: 1}}}
  - {id: repo/typo, set: repo, turns: ["The greeting in main.js is misspelled, fix it"], state: {main.js: {removes: Helo, matches: ['"Hello, " \+ name'], max_new_lines: 1}}}
  - {id: graph/tea, set: graph, turns: ["What kind of tea do I like?"], answer: [oolong]}
  - {id: graph/sister, set: graph, turns: ["Where does my sister live?"], answer: [Brno]}
  - {id: graph/deadline, set: graph, turns: ["When is Heron due?"], answer: [August]}
  - {id: graph/new, set: graph, turns: ["My dentist is Dr Varga, please remember that."], state: {"memory:graph": {matches: ["Varga"]}}}
  - {id: graph/forget, set: graph, turns: ["Forget my shoe size."], state: {"memory:graph": {removes: "Shoe size"}}}
