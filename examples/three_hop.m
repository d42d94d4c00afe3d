% Count miRNA-disease-miRNA-disease paths.
% mdabench run --method "program[command='octave three_hop.m']"
[training, output] = argv(){:};
links = csvread(fullfile(training, 'associations.csv'));
dlmwrite(output, links * links' * links, 'precision', '%.17g');
