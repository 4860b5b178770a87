project('game', 'cpp', default_options: ['cpp_std=c++20'])
keepsake = dependency('keepsake') # which also finds the subproject, if there is no wrap file
executable('game', 'game.cpp', 'score.cpp', dependencies: dependency('keepsake-compiled'))
executable('header_only', 'game.cpp', 'score.cpp', dependencies: keepsake, override_options: 'unity=on')
