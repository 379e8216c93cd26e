package catalog

var scenarioSystem = system("scenario", "your own model: a Petri net, stimuli, expected adaptations and assertions", defaultScenario, openScenario)
