" Writes to groups.json, for each line of the buffer, the syntax group of each character.
function! s:groups(line) abort
  let text = getline(a:line)
  return map(range(strchars(text)), {_, i -> synIDattr(synID(a:line, byteidxcomp(text, i) + 1, 1), 'name')})
endfunction

call writefile([json_encode(map(range(1, line('$')), {_, line -> s:groups(line)}))], 'groups.json')
qall!
