//! The bytes of a packet.

use glam::{Quat, Vec3A};
use smooth_core::math::rng::Rng;
use smooth_core::net::packet::{self, Binding, Message, Reference, WirePose, Writer};
use smooth_core::net::values::Key;
use smooth_core::net::{Counts, Dropped, Frame, Snapshot, variant};
use smooth_core::{Affine, Dim2, Dim3, Pose, Rotation, Space, Vector};

use crate::codec::{hex, random};
use crate::rig::in_both_dimensions;

in_both_dimensions!(
    any_messages_survive_the_trip,
    rounding_stays_within_its_bounds,
    whatever_is_accepted_is_usable,
);

type Messages = Vec<(u32, Message)>;

fn write(messages: &[(u32, Message)]) -> Vec<Vec<u8>> {
    let mut writer = Writer::new(0x1234);
    messages.iter().for_each(|(id, message)| writer.push(*id, message));
    writer.finish()
}

fn read(packet: &[u8]) -> Result<Messages, Dropped> {
    packet::read(packet).expect("one of ours")?.collect()
}

fn random_message<S: Space>(rng: &mut Rng) -> (u32, Message) {
    let path = |rng: &mut Rng| format!("Level/Größe{}", rng.bits());
    let message = match rng.bits() % 10 {
        0 => Message::Unbind,
        1 => Message::Request,
        2 => Message::Viewers(rng.chance(0.8).then(|| vec![rng.bits() as i32; 3])),
        3 => {
            let references = [Reference::World, Reference::Parent, Reference::Node(path(rng))];
            let reference = references[rng.bits() as usize % 3].clone();
            let (frame, properties) = (Frame(rng.bits() as u8), rng.bits() as u16);
            Message::Bind(Binding { path: path(rng), frame, reference, properties })
        }
        4 | 5 => {
            let bytes =
                hex("1c000000 02000000 04000000 02000000 68690000 03000000 0000803f").into();
            let lead = if rng.chance(0.5) { 0.0 } else { f32::INFINITY };
            Message::Value(rng.bits() as u32 % 9, Key { time: rng.uniform(0.0, 9.0), lead, bytes })
        }
        _ => {
            let counts = Some(Counts { shifts: rng.bits() as u8, restarts: 0 });
            let cuts = rng.bits() as u8 % 32;
            let snapshot = Snapshot { cuts, counts, interval: Some(0.05), ..random::<S>(rng) };
            let pose = WirePose::new(&snapshot, 0.0);
            if rng.chance(0.2) {
                Message::Outcome(rng.bits() as u32, pose)
            } else {
                Message::Pose(pose)
            }
        }
    };
    (rng.bits() as u32 % (packet::LAST_ID + 1), message)
}

/// The example in docs/network-format.md.
#[test]
fn version_2_is_frozen() {
    let pose = Pose::<Dim3> {
        position: Vec3A::new(1.0, 2.0, -3.0),
        rotation: Quat::from_rotation_y(0.5),
        ..Pose::IDENTITY
    };
    let snapshot = Snapshot { frame: Frame(0), ..Snapshot::new(1.5, pose) };
    let binding =
        Binding { path: "A".into(), frame: Frame(0), reference: Reference::Parent, properties: 0 };
    let messages = [(1, Message::Bind(binding)), (1, Message::Pose(WirePose::new(&snapshot, 0.5)))];
    assert_eq!(
        write(&messages),
        [hex("f5534d4f 02 3412 584100000009000000000000fe0f0d200000c08f0284700140140000")]
    );
}

#[test]
fn a_crowd_takes_few_bytes() {
    let mut rng = Rng::new(1);
    for (precision, most) in [(0.0, 25.5), (0.002, 12.8)] {
        let body = |id| {
            // The arena's corner is the origin, which costs a bit more than its middle would.
            let position = rng.vector::<Vec3A>(100.0) + 100.0;
            let pose = Pose::<Dim3> { position, rotation: rng.rotation(), ..Pose::IDENTITY };
            let snapshot =
                Snapshot { cuts: id as u8, interval: Some(0.05), ..Snapshot::new(9.0, pose) };
            (id, Message::Pose(WirePose::new(&snapshot, precision)))
        };
        let bytes = write(&(1..=200).map(body).collect::<Messages>()).concat().len();
        assert!(bytes as f64 / 200.0 <= most, "{bytes}");
    }
}

#[test]
fn each_fault_is_named() {
    assert!(packet::read(b"a game's own packet").is_none());
    let from_version_1 = hex("f5534d4f 8cec01864cdc63af 02 0908");
    assert_eq!(read(&from_version_1), Err(Dropped::UnknownFormat));
    let pose = WirePose::new(&Snapshot::new(1.0, Pose::<Dim3>::IDENTITY), 0.0);
    assert_eq!(pose.snapshot::<Dim2>(0), Err(Dropped::WrongDimension));
    let whole = write(&[(1, Message::Pose(pose))]).concat();
    assert_eq!(read(&whole[..whole.len() - 1]), Err(Dropped::WrongLength));
    let bind = |path: &str| {
        read(&write(&[(1, Message::Bind(Binding { path: path.into(), ..Binding::default() }))])[0])
    };
    assert_eq!(bind("Body:script"), Err(Dropped::UnknownFormat));
    assert_eq!(bind(&"a".repeat(2000)), Err(Dropped::TooLarge));
    let object = Key { time: 0.0, lead: 0.0, bytes: hex("18000100 0100000000000000").into() };
    assert_eq!(read(&write(&[(1, Message::Value(0, object))])[0]), Err(Dropped::NotData));
}

#[test]
fn only_plain_bounded_values_pass() {
    let nested = |depth| hex(&format!("{}00000000", "1c000000 01000000 ".repeat(depth)));
    assert_eq!(
        (variant::check(&nested(8)), variant::check(&nested(9))),
        (Ok(()), Err(Dropped::TooLarge))
    );
    for (bytes, outcome) in [
        ("1c000100 02000000 01000000 02000000 07000000", Ok(())),
        ("1c000100 02000000 01000000 03000000 00000000", Err(Dropped::UnknownFormat)),
        ("1c000100 18000000 00000000", Err(Dropped::NotData)),
        ("1c000300 01000000 61000000 00000000", Err(Dropped::NotData)),
        ("1b000000 01000000 00000000 19000000", Err(Dropped::NotData)),
        ("1c000000 ffffff7f", Err(Dropped::TooLarge)),
        ("1d000000 05000000 00000000", Err(Dropped::WrongLength)),
        ("03000000 0000c07f", Err(Dropped::NotFinite)),
        ("04000000 01000000 ff000000", Err(Dropped::UnknownFormat)),
        ("00000000 00000000", Err(Dropped::WrongLength)),
    ] {
        assert_eq!(variant::check(&hex(bytes)), outcome, "{bytes}");
    }
}

fn any_messages_survive_the_trip<S: Space>() {
    let mut rng = Rng::new(2);
    let sent: Messages = (0..5000).map(|_| random_message::<S>(&mut rng)).collect();
    let packets = write(&sent);
    assert!(packets.iter().all(|packet| packet.len() <= packet::LARGEST));
    let got: Messages = packets.iter().flat_map(|packet| read(packet).expect("messages")).collect();
    assert_eq!(got, sent);
    for length in 4..packets[0].len() {
        let whole = packet::read(&packets[0][..length]).expect("one of ours").into_iter().flatten();
        assert!(whole.flatten().zip(&sent).all(|(got, sent)| got == *sent));
    }
}

fn rounding_stays_within_its_bounds<S: Space>() {
    let mut rng = Rng::new(3);
    for _ in 0..20_000 {
        let (sent, precision) = (random::<S>(&mut rng), 10f32.powf(rng.float(-5.0, 1.0)));
        let packets = write(&[(1, Message::Pose(WirePose::new(&sent, precision)))]);
        let [(_, Message::Pose(pose))] = read(&packets[0]).expect("a message")[..] else {
            panic!()
        };
        let got = pose.snapshot::<S>(0).expect("a snapshot").pose;
        assert_eq!(got, packet::as_received(&sent, precision).pose);
        let allowed = if sent.resting { 0.0 } else { precision / 2.0 + 5e-4 };
        let off = got.position - sent.pose.position;
        assert!((0..S::Vector::AXES).all(|axis| off.get(axis).abs() <= allowed), "{sent:?}");
        let degrees = got.rotation.spin_to(sent.pose.rotation).length().to_degrees();
        assert!(degrees < if sent.resting { 1e-4 } else { 0.16 }, "{degrees}");
    }
}

fn whatever_is_accepted_is_usable<S: Space>() {
    let (mut rng, mut accepted) = (Rng::new(4), 0);
    for _ in 0..30_000 {
        let mut bytes = write(&[(); 3].map(|()| random_message::<S>(&mut rng))).concat();
        for _ in 0..=rng.bits() % 4 {
            let at = 7 + rng.bits() as usize % (bytes.len() - 7);
            bytes[at] ^= 1 << (rng.bits() % 8);
        }
        for (id, message) in packet::read(&bytes).into_iter().flatten().flatten().flatten() {
            assert!(id <= packet::LAST_ID);
            match message {
                Message::Pose(pose) => {
                    assert!(pose.snapshot::<S>(0).iter().all(|got| got.pose.affine().is_finite()));
                }
                Message::Value(_, key) => assert!(key.time.is_finite() && key.lead >= 0.0),
                _ => {}
            }
            accepted += 1;
        }
    }
    assert!((30_000..89_000).contains(&accepted), "{accepted}");
}
