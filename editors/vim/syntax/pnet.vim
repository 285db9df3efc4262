" Vim syntax file for .pnet assessment models.
if exists('b:current_syntax')
  finish
endif

syntax case match
syntax sync minlines=1

" No word is reserved: a keyword counts only at the start of a statement, before what its statement
" takes. Of two matches at one place, the later wins.
let s:start = '%(%(^|[{};])\s*)@80<='
let s:name = '%([0-9_])@!\k+'

function! s:match(group, pattern, ...) abort
  execute 'syntax match' a:group '~\v' . a:pattern . '~' join(a:000)
endfunction

call s:match('pnetOperator', '[-+*/^<>=|?]|!\=')
call s:match('pnetNumber', '%(<\d+\.?\d*|\k@4<!\.\d+)%([eE][+-]?\d+)?')
call s:match('pnetConstant', '<%(inf|_)>')
call s:match('pnetBuiltin', '<%(Compensatory|Conjunctive|Disjunctive|OffsetConjunctive|OffsetDisjunctive|Inhibitor)>')
call s:match('pnetBuiltin', '<%(partialCredit|gradedResponse|normalLink|masteryLink|directLink)>')
call s:match('pnetFunction', '<%(sqrt|log|exp|abs|sum|mean|prod|min|max|ifelse|shared|marked)\ze\s*\(')
call s:match('pnetColumn', '\k@4<=\.' . s:name, 'transparent contains=NONE')
call s:match('pnetShape', '%(<%(alpha|beta)\s*:\s*)@20<=%(scalar|vector)>')
call s:match('pnetLabel', '<' . s:name . '%(\.\k+)?\ze\s*:')
call s:match('pnetField', s:start . s:name . '\ze\s*\=\=@!')
call s:match('pnetKeyword', s:start . '%(model|let|rule|rubric|template|task|skill|item|group|level)\ze\s+\k', 'nextgroup=pnetName skipwhite')
call s:match('pnetKeyword', s:start . '%(level\ze\s*"|table\ze\s*\{)')
call s:match('pnetKeyword', s:start . 'for\ze\s+\k+\s+in>', 'nextgroup=pnetVariable skipwhite')
call s:match('pnetImport', s:start . 'import\ze\s*"')
call s:match('pnetName', '\k+%(\.\k+)?', 'contained')
call s:match('pnetVariable', '\k+', 'contained nextgroup=pnetIn skipwhite')
call s:match('pnetIn', 'in>', 'contained')

syntax match pnetBadEscape /\\./ contained
syntax match pnetEscape /\\["\\nt]/ contained
syntax region pnetString start=/"/ end=/"/ end=/$/ contains=pnetEscape,pnetBadEscape,@Spell
syntax keyword pnetTodo TODO FIXME contained
syntax match pnetComment /#.*/ contains=pnetTodo,@Spell

highlight default link pnetOperator Operator
highlight default link pnetNumber Number
highlight default link pnetConstant Constant
highlight default link pnetBuiltin Constant
highlight default link pnetFunction Function
highlight default link pnetShape Type
highlight default link pnetLabel Special
highlight default link pnetField Type
highlight default link pnetKeyword Keyword
highlight default link pnetIn Keyword
highlight default link pnetVariable Identifier
highlight default link pnetImport Include
highlight default link pnetName Identifier
highlight default link pnetBadEscape Error
highlight default link pnetEscape SpecialChar
highlight default link pnetString String
highlight default link pnetTodo Todo
highlight default link pnetComment Comment

let b:current_syntax = 'pnet'
