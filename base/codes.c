#include "base/codes.h"

#include "base/text.h"

#define SKILLS "skill Algebra\nskill Geometry\n"
#define SKILL "skill Algebra\n"
#define THREE "  states = [Full, Partial, None]\n"

const Explanation explanations[CODE_COUNT] = {
    [CODE_STATE_ORDER] =
        {"state_order", SEVERITY_ERROR, "states that look lowest first",
         "States run highest first, and each step leads up into a state. Listed the other way "
         "round they give a table in which more skill does worse. Where the order is meant, as in "
         "a count of hints, add allow = state_order; a number in a response file then needs codes.",
         SKILL "item Score(Algebra) { states = [0, 1, 2] }\n",
         SKILL "item Score(Algebra) { states = [2, 1, 0] }\n"},
    [CODE_MONOTONIC] = {"monotonic", SEVERITY_WARNING, "more skill does worse somewhere in a table",
                        "When one parent moves up a state, the chance of reaching any given state "
                        "should not fall. The built-in rules see to that; a written table or a "
                        "rule of your own may not. The message names two rows that show it.",
                        SKILL "item Task(Algebra) {\n  table {\n    (High) -> [0.6, 0.4]\n    "
                              "(Medium) -> [0.7, 0.3]\n    (Low) -> [0.2, 0.8]\n  }\n}\n",
                        SKILL "item Task(Algebra) {\n  table {\n    (High) -> [0.7, 0.3]\n    "
                              "(Medium) -> [0.6, 0.4]\n    (Low) -> [0.2, 0.8]\n  }\n}\n"},
    [CODE_VALUES_ORDER] =
        {"values_order", SEVERITY_WARNING, "values that do not strictly fall",
         "The values are the thetas that children see, and they run highest first like the states. "
         "If they rise, every child does worse with more of this skill.",
         "skill Algebra { values = [-1, 0, 1] }\n", "skill Algebra { values = [1, 0, -1] }\n"},
    [CODE_UNUSED_PARENT] = {"unused_parent", SEVERITY_WARNING,
                            "a parent that changes no probability",
                            "The node gives no evidence about this parent. Usual causes are a "
                            "slope of 0, a column of zeros in q, and an offset so far from the "
                            "others that the parent never wins the minimum or maximum.",
                            SKILLS "item Proof(Algebra, Geometry) { alpha = (1, 0) }\n",
                            SKILLS "item Proof(Algebra)\n"},
    [CODE_ZERO_ALPHA] = {"zero_alpha", SEVERITY_WARNING,
                         "a slope of 0 under Conjunctive or Disjunctive",
                         "These rules take the least or greatest of alpha * theta. A slope of 0 "
                         "puts a 0 among those terms, which caps Z; it does not take the parent "
                         "out. Leave the parent out of the step instead.",
                         SKILLS "item Proof(Algebra, Geometry) {\n" THREE
                                "  rule = Conjunctive\n  alpha = [(1, 1), (1, 0)]\n}\n",
                         SKILLS "item Proof(Algebra, Geometry) {\n" THREE
                                "  rule = Conjunctive\n  q = [Full: (1, 1), Partial: (1, 0)]\n}\n"},
    [CODE_DEAD_LINE] =
        {"dead_line", SEVERITY_WARNING, "a table line that later lines overwrite",
         "In a written table a later line wins. A line none of whose rows survive has no effect, "
         "which usually means that an exception stands before the general case.",
         SKILL "item Task(Algebra) {\n  table {\n    (High) -> [0.9, 0.1]\n    (High | Medium) -> "
               "[0.5, 0.5]\n    (Low) -> [0.2, 0.8]\n  }\n}\n",
         SKILL "item Task(Algebra) {\n  table {\n    (High | Medium) -> [0.5, 0.5]\n    (High) -> "
               "[0.9, 0.1]\n    (Low) -> [0.2, 0.8]\n  }\n}\n"},
    [CODE_NO_PARENTS] = {"no_parents", SEVERITY_WARNING, "an item with no parents and no table",
                         "Such an item is a coin toss that tells nothing about any skill. Most "
                         "likely its parents were forgotten.",
                         SKILL "item Task\n", SKILL "item Task(Algebra)\n"},
    [CODE_BOUNDS_ORDER] =
        {"bounds_order", SEVERITY_ERROR, "bounds that run against their states",
         "The first state lies between the first two bounds. So under states from High to Low, "
         "rising bounds call the smallest measurements High. Where that is meant, as with a time, "
         "name the states Fast and Slow or add allow = bounds_order.",
         SKILL "item Percent(Algebra) { states = [High, Low]; bounds = [0, 50, 100] }\n",
         SKILL "item Percent(Algebra) { states = [High, Low]; bounds = [100, 50, 0] }\n"},
    [CODE_VALUES_SCALE] =
        {"values_scale", SEVERITY_WARNING, "values on another scale than normalLink's",
         "normalLink cuts a standard normal variable into states of equal share, whatever their "
         "values. A value outside its state's interval makes children see another distribution "
         "than beta and scale describe. For a continuous skill, write grid.",
         "skill Algebra { states = [A, B, C, D, E]; values = [4, 2, 0, -2, -4] }\n",
         "skill Algebra { states = [A, B, C, D, E] }\n"},

    [CODE_COARSE_GRID] =
        {"coarse_grid", SEVERITY_WARNING, "a grid that cannot hold its skill's distribution",
         "A grid stands for a continuous skill only while its points are close beside the scale, "
         "and few people lie at its ends. Otherwise means and variances come out too near to its "
         "points, or to the middle. Use more points, or a wider span.",
         "skill Algebra { grid = 11; scale = 0.3 }\n",
         "skill Algebra { grid = 41; scale = 0.3 }\n"},
    [CODE_UNCALIBRATED] =
        {"uncalibrated", SEVERITY_WARNING, "a ? row that has not been learnt yet",
         "A ? row is uniform until pnet fit has learnt it from responses, so scores from this "
         "model mean little. Run pnet fit --write, or write the probabilities.",
         SKILL "item Task(Algebra) { table { () -> ? } }\n", SKILL "item Task(Algebra)\n"},
    [CODE_STALE_CALIBRATION] =
        {"stale_calibration", SEVERITY_WARNING,
         "a calibrated value whose written value has changed",
         "Each row of a calibration sheet records the written value that its fit started from. "
         "Where the source now has another, the author's change wins and the row is passed by. Fit "
         "again with --write, or delete the row.",
         NULL, NULL},
    [CODE_UNUSED] =
        {"unused", SEVERITY_WARNING, "a number that reaches no node",
         "Changing this number changes no table, which would mislead whoever edits it. Either "
         "nothing names its let or rubric, every node that uses the rubric overrides it, or it is "
         "the argument for a placeholder that its template does not use. Only the "
         "main file is looked at, so an imported library may hold more than a model uses.",
         SKILL "let Hard = 1\nitem Task(Algebra)\n",
         SKILL "let Hard = 1\nitem Task(Algebra) { beta = Hard }\n"},

    [CODE_SHAPE] =
        {"shape", SEVERITY_ERROR, "a vector for a list, a list for a vector, or the wrong entries",
         "Parentheses run over parents, and square brackets over states or steps, highest first. "
         "Neither stands in for the other, and neither is recycled or cut short. The weighted "
         "rules "
         "take a slope for each parent and one difficulty; the offset rules take one slope and a "
         "difficulty for each parent. Where position could mislead, entries need names.",
         SKILLS "item Proof(Algebra, Geometry) {\n" THREE "  beta = (0.25, -0.25)\n}\n",
         SKILLS "item Proof(Algebra, Geometry) {\n" THREE "  beta = [0.25, -0.25]\n}\n"},
    [CODE_STEP_ORDER] =
        {"step_order", SEVERITY_ERROR, "difficulties that look lowest step first",
         "Most IRT programs list the lowest step first; here lists run highest first. Under "
         "partialCredit both orders give a valid table, so a list that rises throughout must name "
         "its "
         "steps.",
         SKILL "item Proof(Algebra) {\n" THREE "  beta = [-1, 1]\n}\n",
         SKILL "item Proof(Algebra) {\n" THREE "  beta = [Partial: -1, Full: 1]\n}\n"},
    [CODE_CROSSING] =
        {"crossing", SEVERITY_ERROR, "graded response curves that cross or touch",
         "Under gradedResponse a state's probability is the gap between two curves. Where they "
         "cross, "
         "it would be negative. So all steps share their rule, slopes and parents, and each higher "
         "step is strictly harder in every row. For steps that differ in more than beta, use "
         "partialCredit.",
         SKILL "item Proof(Algebra) {\n" THREE
               "  link = gradedResponse\n  beta = [-0.25, 0.25]\n}\n",
         SKILL "item Proof(Algebra) {\n" THREE
               "  link = gradedResponse\n  beta = [0.25, -0.25]\n}\n"},
    [CODE_RANGE] = {"range", SEVERITY_ERROR, "a number outside what its field allows",
                    "Slopes are finite and not negative; CPTtools' lnAlphas go in ln_alpha. A "
                    "scale is above 0, "
                    "r2 lies strictly between 0 and 1, guess and slip sum to less than 1, and a "
                    "row of a table "
                    "sums to 1.",
                    SKILL "item Task(Algebra) { alpha = -0.22 }\n",
                    SKILL "item Task(Algebra) { ln_alpha = -0.22 }\n"},
    [CODE_NOT_APPLICABLE] =
        {"not_applicable", SEVERITY_ERROR, "a setting that has no use in this node",
         "A setting that would be ignored is refused, since whoever wrote it expects it to do "
         "something: scale outside normalLink, guess with more than two states, threshold without "
         "Inhibitor, alpha without parents, parameters beside a table or on the lowest level, a "
         "key "
         "without options, a name in fixed that the node does not have.",
         SKILL "item Task(Algebra) { scale = 0.5 }\n",
         SKILL "item Task(Algebra) { link = normalLink; scale = 0.5 }\n"},
    [CODE_MISSING] =
        {"missing", SEVERITY_ERROR, "something that has no default was left out",
         "Under normalLink a node with parents needs scale or r2. Inhibitor needs a threshold, the "
         "offset rules and your own need a parent, options need a key, and a written table needs a "
         "line for every row.",
         SKILL "skill Calculus(Algebra)\n", SKILL "skill Calculus(Algebra) { r2 = 0.6 }\n"},
    [CODE_RUBRIC] = {"rubric", SEVERITY_ERROR, "a node that does not fit its rubric",
                     "A node binds one parent to each of its rubric's placeholders, and cannot "
                     "change the states "
                     "or the steps' parents that the rubric declares. One beta over steps that "
                     "have different ones "
                     "would flatten the rubric; shift moves them together.",
                     SKILL "rubric Essay(Skill) {\n" THREE
                           "  beta = [1, -1]\n}\nitem Hard = Essay(Algebra) { beta = 0.5 }\n",
                     SKILL "rubric Essay(Skill) {\n" THREE
                           "  beta = [1, -1]\n}\nitem Hard = Essay(Algebra) { shift = 0.5 }\n"},
    [CODE_OWN_RULE] = {"own_rule", SEVERITY_ERROR, "a rule of your own that gives no finite number",
                       "A rule's body sees the vector theta, alpha and beta as declared, and K. It "
                       "must come to one "
                       "finite number in every row of every node that uses it.",
                       "rule Total(alpha: vector, beta: scalar) = alpha * theta - beta\n",
                       "rule Total(alpha: vector, beta: scalar) = sum(alpha * theta) - beta\n"},
    [CODE_TEMPLATE] =
        {"template", SEVERITY_ERROR, "a task that does not fit its template",
         "A task binds each placeholder of its template, by position or by name, unless that has a "
         "default. Placeholders without defaults come first, and no node of the template has a "
         "placeholder's name.",
         SKILL "template Puzzle(Skill) { item Solved(Skill) }\ntask Maze = Puzzle\n",
         SKILL "template Puzzle(Skill) { item Solved(Skill) }\ntask Maze = Puzzle(Algebra)\n"},
    [CODE_LOOP] = {"loop", SEVERITY_ERROR, "a loop that cannot run as it is written",
                   "A loop runs over a list of names, for which its variable stands in turn, or "
                   "over the rows of a sheet, whose cells are written row.Column. A sheet without "
                   "rows is only a warning.",
                   SKILL "for Name in [1, 2] { item Name(Algebra) }\n",
                   SKILL "for Name in [Q1, Q2] { item Name(Algebra) }\n"},
    [CODE_CELL] = {"cell", SEVERITY_ERROR, "a cell that cannot stand where a loop reads it",
                   "A cell is a name, a text or a number, and never code. An empty one is left out "
                   "where it is a field's whole value, a title, a template's argument or a whole "
                   "entry. Anywhere else it is an error, since no number would be a safe guess.",
                   NULL, NULL},
    [CODE_SHARED] = {"shared", SEVERITY_ERROR, "a shared number where there can be none",
                     "shared makes its numbers one parameter for all nodes that they reach. It may "
                     "reach alpha, ln_alpha, beta, intercept, shift, scale, guess and slip. It "
                     "cannot hold another shared number, a placeholder or a choice by group.",
                     SKILL "item Task(Algebra) { prior_weight = shared(5) }\n",
                     SKILL "item Task(Algebra) { beta = shared(0.5) }\n"},
    [CODE_GROUP] = {"group", SEVERITY_ERROR, "a group that is not used as one",
                    "A group has no parents and no thetas. A node with a link depends on it "
                    "through a list that names all of its states, as in [Ann: 0, Bob: 0.3][Rater]. "
                    "Only a written table has a group among its parents.",
                    SKILL "group Rater { states = [Ann, Bob] }\nitem Essay(Algebra, Rater)\n",
                    SKILL "group Rater { states = [Ann, Bob] }\nitem Essay(Algebra) { shift = "
                          "[Ann: 0, Bob: 0.3][Rater] }\n"},
    [CODE_CALIBRATION] =
        {"calibration", SEVERITY_ERROR, "a calibration sheet that does not fit the model",
         "Fitted numbers mean something only for the parents, states, link, rules and key that "
         "they were fitted under. So the sheet records those, and it is an error if they have "
         "changed, if a row fits no parameter, or if the sheet is missing. pnet fit --write makes "
         "the sheet anew, and keeps the rows that still fit.",
         NULL, NULL},
    [CODE_UNKNOWN_NAME] = {"unknown_name", SEVERITY_ERROR, "a name that nothing declares",
                           "Names are case-sensitive. A node inside a task is called Task.Node "
                           "outside it. A rubric's "
                           "block speaks of its placeholders, and a node's block of the nodes that "
                           "are bound to them.",
                           SKILL "item Task(algebra)\n", SKILL "item Task(Algebra)\n"},
    [CODE_DUPLICATE] =
        {"duplicate", SEVERITY_ERROR, "a name or setting that stands twice",
         "Each name is declared once and each setting stands once in a block, in one spelling. "
         "Nodes, "
         "tasks and states may not differ in letter case alone, because file systems and response "
         "files would confuse them. A code for not observed cannot also be a response.",
         SKILL "item Task(Algebra) { beta = 1; intercept = -1 }\n",
         SKILL "item Task(Algebra) { beta = 1 }\n"},
    [CODE_CYCLE] = {"cycle", SEVERITY_ERROR, "a node or let that depends on itself",
                    "Following parents from a node must never lead back to it. Two skills that go "
                    "together need "
                    "only one arrow between them, or a common parent.",
                    "skill Algebra(Geometry) { r2 = 0.5 }\nskill Geometry(Algebra) { r2 = 0.5 }\n",
                    SKILL "skill Geometry(Algebra) { r2 = 0.5 }\n"},
    [CODE_FIELD] =
        {"field", SEVERITY_ERROR, "a field that does not exist, or cannot stand here",
         "A level takes rule, alpha, beta, threshold and description; a task takes description and "
         "labels; a model takes description, prior_weight and missing. The language reference "
         "lists "
         "the fields "
         "of nodes and rubrics.",
         SKILL "item Task(Algebra) { betas = 1 }\n", SKILL "item Task(Algebra) { beta = 1 }\n"},
    [CODE_TYPE] = {"type", SEVERITY_ERROR, "a value of the wrong kind",
                   "Each field takes one kind of value: numbers, a rule, a link, names, or a "
                   "string in double "
                   "quotes.",
                   SKILL "item Task(Algebra) { beta = \"0.5\" }\n",
                   SKILL "item Task(Algebra) { beta = 0.5 }\n"},
    [CODE_STATE] =
        {"state", SEVERITY_ERROR, "something that cannot be a state",
         "A node has two or more states. Each is a name, a whole number or a string. A string is "
         "not "
         "empty, has no control character and no space at either end, and does not begin with =, "
         "+, - "
         "or @, which a spreadsheet would run.",
         "skill Attitude { states = [1, 0, -1] }\n",
         "skill Attitude { states = [Positive, Neutral, Negative]; values = [1, 0, -1] }\n"},
    [CODE_ARITHMETIC] =
        {"arithmetic", SEVERITY_ERROR, "arithmetic that gives no number",
         "Values take + - * / ^, sqrt, log, exp and abs. A number combines with a vector or list "
         "entry by entry, but two vectors or lists do not. Dividing by zero is an error, and so is "
         "a result that is not a number. Comparisons and indexing by position belong to the bodies "
         "of rules.",
         SKILL "item Task(Algebra) { beta = log(0) * 0 }\n",
         SKILL "item Task(Algebra) { beta = log(2) }\n"},
    [CODE_HABIT] = {"habit", SEVERITY_ERROR, "R's way of writing, or a word processor's",
                    "There is no c(), list(), <- or TRUE; a name inside brackets takes a colon; "
                    "rules and links "
                    "have no quotes; decimals have a point; quotes, minus signs and spaces are the "
                    "plain ones. "
                    "The hint shows the corrected text.",
                    SKILLS "item Proof(Algebra, Geometry) { alpha = c(1.2, 0.8) }\n",
                    SKILLS "item Proof(Algebra, Geometry) { alpha = (1.2, 0.8) }\n"},
    [CODE_SYNTAX] =
        {"syntax", SEVERITY_ERROR, "text that the grammar does not allow",
         "A line end or ; ends a statement, a field is written name = value, and { stands on its "
         "declaration's line. After such an error the rest of the statement is skipped, and "
         "checking "
         "goes on.",
         SKILL "item Task(Algebra) { beta 1 }\n", SKILL "item Task(Algebra) { beta = 1 }\n"},
    [CODE_IMPORT] = {"import", SEVERITY_ERROR, "an imported file that cannot be read",
                     "The path is relative to the file that holds the import. While an import is "
                     "missing, unknown "
                     "names are not reported, since it may declare them.",
                     "import \"no-such-folder/skills.pnet\"\nitem Task(Algebra)\n",
                     SKILL "item Task(Algebra)\n"},
    [CODE_ENCODING] =
        {"encoding", SEVERITY_ERROR, "a file that is not UTF-8 text",
         "Sources are UTF-8, with or without a byte-order mark, and with LF or CRLF line ends. "
         "Other "
         "encodings are refused, because a wrong guess would change names and titles.",
         .wrong = "skill Gr\xF6\xDF"
                  "e  # saved as Windows-1252\n",
         .right = "skill Größe  # saved as UTF-8\n"},
    [CODE_LIMIT] =
        {"limit", SEVERITY_ERROR, "a model past one of the limits",
         "The limits are 1,000 states a node; 100 million cells a table and 2 billion a model; "
         "expressions, imports and lets nested 200 deep; and 256 MB of source. Each parent "
         "multiplies "
         "a table's rows by its number of states.",
         "skill A; skill B; skill C; skill D; skill E; skill F; skill G; skill H; skill I\nskill "
         "J; "
         "skill K; skill L; skill M; skill N; skill O; skill P; skill Q\n"
         "item Project(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q)\n",
         "skill A; skill B; skill C; skill D\nskill Planning(A, B) { r2 = 0.9 }\nskill Doing(C, D) "
         "{ "
         "r2 = 0.9 }\nitem Project(Planning, Doing)\n"},

    // These concern other files, so their examples, where they have any, are not models.
    [CODE_CSV] =
        {"csv", SEVERITY_ERROR, "a CSV file that cannot be read without guessing",
         "Commas, semicolons and tabs all serve as separators, and a title above the header is "
         "skipped. But a quote that is never closed, or a row with other cells than the header, "
         "would "
         "shift values into the wrong columns. As a note, it says that R's row names were found, "
         "or "
         "that a title was skipped.",
         "id,Equation\nDoe, Jo,Correct\n", "id,Equation\n\"Doe, Jo\",Correct\n"},
    [CODE_COLUMN] =
        {"column", SEVERITY_ERROR, "a response file's columns do not fit the model",
         "The header is the first row that names an item, and a file has only one. A column that "
         "matches no node is carried through, so a misnamed one would lose its responses. While an "
         "item has no column, one that has nearly its name or holds what look like responses is "
         "therefore refused: rename it, set the item's column field, or pass --carry. A file with "
         "a "
         "row for each response needs --long. As a note, it names the items that have no column, "
         "or "
         "the columns that are not used.",
         "id,Equaton\n1,Correct\n", "id,Equation\n1,Correct\n"},
    [CODE_RESPONSE] =
        {"response", SEVERITY_ERROR, "a cell that is no response to its item",
         "A cell is a state's name, one of the item's codes or options, a measurement within its "
         "bounds, a likelihood such as {Correct 0.8, Incorrect 0.2}, or a score that counts from 0 "
         "at "
         "the lowest state. For scores that count from 1, pass --lowest 1. An item that counts in "
         "its "
         "own way, or whose states do not run highest first, needs codes. A code that means not "
         "observed goes in the field missing, or in --missing CODE if it is a response to no item.",
         "pnet score model.pnet coded-1-to-5.csv\n",
         "pnet score model.pnet coded-1-to-5.csv --lowest 1\n"},
    [CODE_IMPOSSIBLE] =
        {"impossible", SEVERITY_ERROR, "responses that the model gives the probability 0",
         "A 0 in a written table, or masteryLink without guess and slip, rules some patterns of "
         "responses out. score leaves such a person's cells empty, and fit cannot start from such "
         "a "
         "model.",
         "item Sum(Adding) { link = masteryLink }\n",
         "item Sum(Adding) { link = masteryLink; guess = 0.1; slip = 0.1 }\n"},
    [CODE_TOO_DENSE] =
        {"too_dense", SEVERITY_ERROR, "a network too dense for exact inference",
         "Skills that share children which one person answered must be held in one table, whose "
         "size is the product of their "
         "states. The message gives that size and the skills. Give them fewer states, or let the "
         "items "
         "meet fewer pairs of them.",
         "30 skills, with an item on every pair\n",
         "30 skills under a few broader ones, with items within each group\n"},
    [CODE_MEMORY] = {"memory", SEVERITY_ERROR, "work that needs more memory than can be spared",
                     "Before it scores, fits or simulates, pnet works out how much memory that "
                     "will take. It plans "
                     "for at most three quarters of what the machine has, or of what a container "
                     "or ulimit allows, "
                     "and uses fewer threads where that helps. If even one thread needs more, it "
                     "does not begin, "
                     "and the exit status is 2. Use a larger machine, or fewer parents or states.",
                     NULL, NULL},
    [CODE_DAMAGED] =
        {"damaged", SEVERITY_ERROR,
         "an imported file that breaks its format, or contradicts another",
         "Nothing is imported from a file that is cut short, whose table has the wrong length, or "
         "whose rows disagree with another sheet. Fix the place that the message names, or save "
         "the "
         "file again from its program.",
         "states = (Yes, No); probs = (0.5);\n", "states = (Yes, No); probs = (0.5, 0.5);\n"},
    [CODE_UNSUPPORTED] =
        {"unsupported", SEVERITY_ERROR, "an imported file holds what a model cannot",
         "A model has chance nodes with tables, and nothing else. Decision and utility nodes, time "
         "delays, an equation without a table, and a spoke without its hub are refused by name.",
         "pnet import spoke.dne\n", "pnet import hub.dne spoke.dne\n"},
    [CODE_STALE] =
        {"stale", SEVERITY_WARNING, "stored parameters that do not give the stored table",
         "A Netica file holds both, and they part when one is changed without the other. The table "
         "is "
         "what scored people, so it is imported, and the parameters go into a comment. If they are "
         "the "
         "right ones, put them in the table's place. A table that is only rounded does not count.",
         "betas = \"1\"; probs = (0.5, 0.5);\n", "betas = \"0\"; probs = (0.5, 0.5);\n"},
    [CODE_DROPPED] = {"dropped", SEVERITY_NOTE, "something was left behind by import",
                      "Layout, captions, constants, saved findings, equations and columns of "
                      "remarks have no place in a model, and neither has a "
                      "negative slope. The message says what was left.",
                      .wrong = NULL},
    [CODE_ASSUMED] =
        {"assumed", SEVERITY_NOTE, "pnet had to choose where the files do not say",
         "Netica files and frames do not always say which nodes are skills, or what a parent's own "
         "table is. The message says what was taken; look it over in the source. diff --git takes "
         "a model that the revision lacks as new.",
         .wrong = NULL},
    [CODE_RENAMED] = {"renamed", SEVERITY_NOTE, "a name had to change for another format",
                      "Each format has its own rules for names. The change is the same on every "
                      "run and never makes "
                      "two names equal, and the true name is kept where there is a title for it. "
                      "It is a warning where Peanut would take one node for another.",
                      .wrong = NULL},
    [CODE_SPOKES] = {"spokes", SEVERITY_ERROR, "a model that does not fit Peanut's hub and spokes",
                     "The hub's file is named after the model and each spoke's after its task, so "
                     "no task can have "
                     "the model's name. And a spoke takes its outside parents from the hub alone. "
                     "Use --format dne "
                     "for the whole network in one file.",
                     "model Physics\ntask Physics { ... }\n",
                     "model Physics\ntask Pendulum { ... }\n"},
    [CODE_EDIT] = {"edit", SEVERITY_ERROR, "a change that makes no sense for that node",
                   "The editor and fit change the source only where the result passes check. This "
                   "change asks "
                   "for something that the node does not have, such as a slope for a parent that "
                   "the step does "
                   "not use.",
                   .wrong = NULL},
    [CODE_FORMAT] = {"format", SEVERITY_ERROR, "fmt did not get back what it had read",
                     "fmt parses its own output before it replaces a file. The two differed, so "
                     "the file was left "
                     "alone. That is a fault in pnet: please report it with the file.",
                     .wrong = NULL},
    [CODE_INTERNAL] =
        {"internal", SEVERITY_ERROR, "import did not get back what it had read",
         "import compiles its own output and compares the tables before it writes anything. That "
         "failed, which is a fault in pnet: please report it with the files.",
         .wrong = NULL},
    [CODE_CALL] =
        {"call", SEVERITY_ERROR, "a call from C, R or Python that cannot be carried out",
         "An option has a value that it does not take, a name is not in the model, or a file "
         "cannot be read or written. The options are those of the command of the same name.",
         .wrong = NULL},
    [CODE_UNCONVERGED] = {"unconverged", SEVERITY_WARNING, "a fit that used up its iterations",
                          "The estimates were still moving, so they are not the maximum, and their "
                          "standard errors may mislead. Allow more iterations, or hold what the "
                          "responses say little about with a larger prior_weight.",
                          .wrong = NULL},
};

Code code_find(const char *name) {
  Code code = 0;
  while (code < CODE_COUNT && !text_equal(explanations[code].name, name))
    code++;
  return code;
}
