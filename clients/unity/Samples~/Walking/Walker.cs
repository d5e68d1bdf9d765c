using System;
using UnityEngine;
#if !ENABLE_LEGACY_INPUT_MANAGER
using UnityEngine.InputSystem;
#endif
using Zoneline.Field.V1;
using Zoneline.V1;

namespace Zoneline.Samples
{
    /// <summary>
    /// Add this to an empty GameObject and press Play. The arrow keys run, Space casts, and the camera follows.
    /// </summary>
    [RequireComponent(typeof(ZoneSpawner))]
    public sealed class Walker : MonoBehaviour
    {
        [Tooltip("The server puts back a player who passes the level's top speed, 8 by default.")]
        public float metresPerSecond = 5;

        public Vector3 cameraOffset = new Vector3(0, 14, -12);

        ZoneSpawner spawner;
        ZoneClient client;
        Action stopListening;

        // The ground needs this class, and a build strips those that no script names.
        MeshCollider KeptCollider { get; }

        void Start() => GameObject.CreatePrimitive(PrimitiveType.Plane).transform.localScale = new Vector3(10, 1, 10);

        // Unlike Start, this runs again when scripts are recompiled in Play mode.
        void OnEnable()
        {
            spawner = GetComponent<ZoneSpawner>();
            client = GetComponent<ZoneConnection>().Client;
            spawner.Spawned += Decorate;
            stopListening = client.OnGame(() => new FieldEvent(), Report, LevelType.Base);
        }

        void OnDisable()
        {
            spawner.Spawned -= Decorate;
            stopListening();
        }

        // The spawner sends whatever happens to the local player's transform.
        void Update()
        {
            if (spawner.LocalPlayer == null) return;
            // With no target, the server picks the nearest monster.
            if (CastPressed()) client.SendGame(new FieldRequest { Cast = new Cast() });
            Vector3 direction = Direction().normalized;
            if (direction == Vector3.zero) return;
            Transform body = spawner.LocalPlayer.transform;
            Vector3 step = direction * (metresPerSecond * Time.deltaTime);
            body.SetPositionAndRotation(body.position + step, Quaternion.LookRotation(direction));
        }

        void LateUpdate()
        {
            if (spawner.LocalPlayer == null || Camera.main == null) return;
            Vector3 position = spawner.LocalPlayer.transform.position + cameraOffset;
            Camera.main.transform.SetPositionAndRotation(position, Quaternion.LookRotation(-cameraOffset));
        }

        static void Decorate(ZoneAvatar avatar)
        {
            if (avatar.Source.Type == ObjectType.Portal) return;
            avatar.gameObject.AddComponent<HealthBar>();
            if (avatar.transform.Find("Capsule") != null) avatar.gameObject.AddComponent<Legs>();
        }

        static void Report(FieldEvent message)
        {
            if (message.Rejected != null) Debug.Log($"The cast failed: {message.Rejected.Reason}");
        }

        static bool CastPressed()
        {
#if ENABLE_LEGACY_INPUT_MANAGER
            return Input.GetKeyDown(KeyCode.Space);
#else
            return Keyboard.current != null && Keyboard.current.spaceKey.wasPressedThisFrame;
#endif
        }

        static Vector3 Direction()
        {
#if ENABLE_LEGACY_INPUT_MANAGER
            return new Vector3(Input.GetAxisRaw("Horizontal"), 0, Input.GetAxisRaw("Vertical"));
#else
            Keyboard keys = Keyboard.current;
            if (keys == null) return Vector3.zero;
            float right = keys.rightArrowKey.ReadValue() - keys.leftArrowKey.ReadValue();
            return new Vector3(right, 0, keys.upArrowKey.ReadValue() - keys.downArrowKey.ReadValue());
#endif
        }
    }
}
