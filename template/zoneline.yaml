hooks: ./src/hooks.ts
characters: { max: 5 }
levels:
  - type: 1
    name: town
    game: ./src/town.ts
    terrain: maps/town.obj
    spawns: [{ x: 0, y: 0 }]
    # Clients may join it by themselves. Only the rules can send a player to the dungeon.
    open: true
  - type: 2
    name: dungeon
    game: ./src/dungeon.ts
    # Players start at its PlayerStart marker. Its other markers place the skeletons, the gate and the chest.
    terrain: { file: maps/dungeon.gltf, doors: [Gate] }
