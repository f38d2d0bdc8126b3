project('heat', 'c')
executable('heat', 'main.c', link_with: shared_library('solver', 'heat.c'))
